# POSTGRES_PASSWORD=... docker compose up --detach
x-ontobuild: &ontobuild
  build: { context: ., dockerfile: worker.Dockerfile }
  environment:
    ONTOBUILD_DATABASE_URL: postgresql://ontobuild@postgres/ontobuild
    ONTOBUILD_BROKER_URL: redis://redis:6379/0
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for PostgreSQL}

x-after-migration: &after-migration
  restart: unless-stopped
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: ontobuild
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for PostgreSQL}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck: { test: [CMD, pg_isready, --host, 127.0.0.1, --username, ontobuild], interval: 2s, retries: 30 }

  redis:
    image: redis:7
    restart: unless-stopped
    # It only wakes workers, so it keeps nothing.
    command: [redis-server, --save, ""]
    healthcheck: { test: [CMD, redis-cli, ping], interval: 2s, retries: 30 }

  migrate:
    <<: *ontobuild
    command: [ontobuild, migrate]
    depends_on:
      postgres: { condition: service_healthy }

  worker:
    <<: [*ontobuild, *after-migration]
    command: [ontobuild, worker]
    stop_grace_period: 1m

  beat:
    <<: [*ontobuild, *after-migration]
    command: [celery, -A, builder.worker, beat]

volumes:
  postgres:
