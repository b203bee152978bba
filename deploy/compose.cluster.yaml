# A server, two workers, PostgreSQL and Temporal. Settings come from deploy/.env.
name: handiwork-cluster

x-handiwork: &handiwork
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  env_file: .env
  environment:
    HANDIWORK_TOKEN: ${HANDIWORK_TOKEN:?Set it in deploy/.env}
    HANDIWORK_SECRET_KEY: ${HANDIWORK_SECRET_KEY:?Set it in deploy/.env}
    HANDIWORK_DATABASE_URL: postgresql://handiwork:${POSTGRES_PASSWORD:?Set it in deploy/.env}@postgres/handiwork
    HANDIWORK_FILE_STORAGE: ${HANDIWORK_FILE_STORAGE:-database}
    HANDIWORK_TEMPORAL_ADDRESS: temporal:7233
  extra_hosts:
    - host.docker.internal:host-gateway
  depends_on:
    postgres:
      condition: service_healthy
    temporal:
      condition: service_healthy
  stop_grace_period: 40s
  restart: unless-stopped

services:
  server:
    <<: *handiwork
    ports:
      - 127.0.0.1:8091:8091

  worker:
    <<: *handiwork
    command: [worker, --port, "8091"]
    shm_size: 1gb
    deploy:
      replicas: 2

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: handiwork
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in deploy/.env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, handiwork]
      interval: 5s
      retries: 20
    restart: unless-stopped

  # The development server, which forgets everything when it stops. Handiwork then hands it the
  # active runs again. Past one machine, use a production Temporal service.
  temporal:
    image: temporalio/temporal:1.7.0
    command: [server, start-dev, --headless, --ip, 0.0.0.0]
    healthcheck:
      test: [CMD, temporal, operator, cluster, health]
      interval: 5s
      retries: 20
    restart: unless-stopped

volumes:
  database:
