# Teamlore on one machine. Copy .env.example to .env, fill it in, and run `docker compose up -d`.
name: teamlore

x-environment: &environment
  DATABASE_URL: postgresql://teamlore:${DATABASE_PASSWORD:?Set it in .env}@postgres/teamlore
  REDIS_URL: redis://redis
  TEAMLORE_PUBLIC_URL: https://${DOMAIN:?Set it in .env}
  TEAMLORE_SECRET_KEY: ${TEAMLORE_SECRET_KEY:?Set it in .env}
  TEAMLORE_TRUSTED_PROXIES: "1"
  TEAMLORE_SIGNUP: ${TEAMLORE_SIGNUP:-invitation}
  TEAMLORE_EMAIL_URL: ${TEAMLORE_EMAIL_URL:-}
  TEAMLORE_EMAIL_FROM: ${TEAMLORE_EMAIL_FROM:-}

x-logging: &logging
  driver: local # It rotates, which the default does not.

x-teamlore: &teamlore
  image: teamlore:0.2.0
  pull_policy: never # The prepare service builds it.
  environment: *environment
  # Any other settings go in this file.
  env_file: [{ path: teamlore.env, required: false }]
  init: true
  read_only: true
  volumes: [/tmp] # On disk, for large imports on their way in.
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  mem_limit: 2g
  logging: *logging
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    prepare: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

services:
  prepare:
    <<: *teamlore
    build: { context: .., dockerfile: docker/Dockerfile }
    pull_policy: build
    command: [prepare]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  web:
    <<: *teamlore
    command: [serve, --host=0.0.0.0, --drain-seconds=5, --metrics-host=0.0.0.0, --metrics-port=9100]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      timeout: 8s
      start_period: 60s

  worker:
    <<: *teamlore
    command: [worker, --metrics-host=0.0.0.0, --metrics-port=9100]
    stop_grace_period: 90s

  beat:
    <<: *teamlore
    command: [beat, --metrics-host=0.0.0.0, --metrics-port=9100]

  # docker compose run --rm backup
  backup:
    <<: *teamlore
    profiles: [backup]
    image: teamlore-backup:0.2.0
    build: { context: .., dockerfile: docker/Dockerfile, target: backup }
    pull_policy: build
    command: [backup, /backups]
    environment:
      <<: *environment
      TEAMLORE_BACKUP_DATABASE_URL: postgresql://teamlore_backup:${BACKUP_PASSWORD:?Set it in .env}@postgres/teamlore
    volumes: [/tmp, "backups:/backups"]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    image: pgvector/pgvector:0.8.7-pg18
    command:
      - postgres
      - --shared_buffers=1GB
      - --maintenance_work_mem=512MB
      - --work_mem=16MB
      - --random_page_cost=1.1
      # A failed statement would put memory text in the log.
      - --log_min_error_statement=panic
      - --log_error_verbosity=terse
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
      DATABASE_PASSWORD: ${DATABASE_PASSWORD:?Set it in .env}
      BACKUP_PASSWORD: ${BACKUP_PASSWORD:?Set it in .env}
    volumes:
      - postgres:/var/lib/postgresql
      - ../deploy/database.sql:/docker-entrypoint-initdb.d/teamlore.sql:ro
    shm_size: 1g
    healthcheck:
      # Over TCP, on which it does not listen until its first set-up is done.
      test: [CMD, pg_isready, --host=127.0.0.1]
      interval: 3s
      start_period: 60s
    logging: *logging
    restart: unless-stopped
    stop_grace_period: 60s

  redis:
    image: valkey/valkey:9-alpine
    command: [valkey-server, --save, ""] # It holds nothing that must be kept.
    healthcheck:
      test: [CMD, valkey-cli, ping]
      interval: 3s
    logging: *logging
    restart: unless-stopped

  proxy:
    image: caddy:2.11-alpine
    environment:
      DOMAIN: ${DOMAIN:?Set it in .env}
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    logging: *logging
    restart: unless-stopped
    depends_on: [web]

volumes:
  backups:
  certificates:
  postgres:
