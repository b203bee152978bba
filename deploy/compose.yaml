# One machine: one process, with SQLite and files in a volume. Settings come from deploy/.env.
name: handiwork

services:
  server:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    env_file: .env
    environment:
      HANDIWORK_TOKEN: ${HANDIWORK_TOKEN:?Set it in deploy/.env}
      HANDIWORK_RESUME_AT_START: "true"
    extra_hosts:
      - host.docker.internal:host-gateway
    ports:
      - 127.0.0.1:8091:8091
    volumes:
      - home:/data
    shm_size: 1gb
    stop_grace_period: 40s
    restart: unless-stopped

volumes:
  home:
