# From the repository's root: docker build -f deploy/Dockerfile -t handiwork .
FROM python:3.12-slim-bookworm

# Debian's mirrors drop old versions, so pinning these would break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium fonts-noto-cjk tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 handiwork \
    && install -d -o handiwork -g handiwork -m 700 /data

# pip reads it from the environment. For a mirror: --build-arg PIP_INDEX_URL=…
ARG PIP_INDEX_URL
WORKDIR /source
COPY . .
# The pinned versions apply if the checkout has them.
RUN touch constraints.txt \
    && pip install --no-cache-dir -c constraints.txt '.[a2a,postgres,s3,temporal]'

USER 1000
WORKDIR /data
ENV HANDIWORK_HOME=/data HANDIWORK_HOST=0.0.0.0 HANDIWORK_LOG_FORMAT=json LANG=C.UTF-8
VOLUME /data
EXPOSE 8091
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8091, timeout=5); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]

# tini reaps the processes that Chromium leaves.
ENTRYPOINT ["tini", "--", "handiwork"]
CMD ["serve"]
