# docs/production.md explains this file. `deploy/make-env HOST > .env` writes what it needs.
name: rimay

x-service: &service
  restart: unless-stopped
  init: true
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-environment: &environment
  RIMAY_URL: https://${RIMAY_HOST:?run deploy/make-env}
  RIMAY_SECRET_KEY: ${RIMAY_SECRET_KEY:?run deploy/make-env}
  DATABASE_URL: postgres://rimay:${POSTGRES_PASSWORD:?run deploy/make-env}@${RIMAY_SERVER:-database}:5432/rimay
  REDIS_URL: redis://:${REDIS_PASSWORD:?run deploy/make-env}@${RIMAY_SERVER:-redis}:6379/0
  S3_URL: http://rimay:${S3_SECRET:?run deploy/make-env}@${RIMAY_SERVER:-store}:8333/rimay
  # These come from .env if it has them.
  RIMAY_LANGUAGE:
  RIMAY_MORE_LANGUAGES:
  RIMAY_TIME_ZONE:
  RIMAY_ASR_MODEL:
  RIMAY_SPANISH_MODEL:
  RIMAY_TRANSLATOR:
  RIMAY_FILM_GB:
  RIMAY_ALL_FILMS_GB:
  RIMAY_METRICS_TOKEN:
  RIMAY_OPERATOR_EMAIL:
  RIMAY_FROM_EMAIL:
  EMAIL_URL:

x-often: &often { interval: 10s, timeout: 10s, retries: 6, start_period: 2m }
x-seldom: &seldom { interval: 2m, timeout: 1m, retries: 3, start_period: 2m }

x-site: &site
  <<: *service
  build: { context: ., target: web }
  environment: *environment
  cap_drop: [ALL]
  depends_on:
    database: { condition: service_healthy }
    redis: { condition: service_healthy }
    store: { condition: service_healthy }
  healthcheck:
    <<: *seldom
    test: [CMD, rimay, health, database, broker, worker]

x-models: &models
  <<: *site
  build: { context: ., target: asr }
  healthcheck:
    <<: *seldom
    test: [CMD, rimay, health, database, broker, store]

x-gpu: &gpu
  profiles: [gpu]
  deploy:
    resources:
      reservations:
        devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

services:
  proxy:
    <<: *service
    build: { context: ., target: proxy }
    environment:
      RIMAY_HOSTS: ${RIMAY_HOST} ${RIMAY_MORE_HOSTS:-}
    ports: ["80:80", "443:443", "443:443/udp"]
    volumes: ["certificates:/data"]
    depends_on: [web]
    healthcheck:
      <<: *often
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:2019/config/"]

  web:
    <<: *site
    command: [rimay, run, web, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *environment
      # It has no published port, so whoever says that a request came by HTTPS is the proxy.
      FORWARDED_ALLOW_IPS: "*"
    volumes: ["web:/data"]
    healthcheck:
      <<: *often
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/health/web/')"]

  worker:
    <<: *site
    command: [rimay, run, worker]
    volumes: ["worker:/data"]

  beat:
    <<: *site
    command: [rimay, run, beat]

  asr:
    <<: *models
    command: [rimay, run, asr]
    volumes: ["models:/models"]

  trainer:
    <<: *models
    command: [rimay, run, trainer]
    volumes: ["models:/models", "training:/data"]

  films:
    <<: *models
    command: [rimay, run, films]
    volumes: ["models:/models"]

  asr-gpu:
    <<: [*gpu, *models]
    command: [rimay, run, asr]
    volumes: ["models:/models"]

  trainer-gpu:
    <<: [*gpu, *models]
    command: [rimay, run, trainer]
    volumes: ["models:/models", "training:/data"]

  database:
    <<: *service
    image: postgres:18
    user: postgres
    # The last two keep people's words out of its log.
    command:
      - postgres
      - --max_connections=200
      - --shared_buffers=512MB
      - --random_page_cost=1.1
      - --log_error_verbosity=terse
      - --log_min_error_statement=panic
    environment:
      POSTGRES_USER: rimay
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    shm_size: 256m
    ports: ["${RIMAY_PRIVATE_ADDRESS:-127.0.0.1}:5432:5432"]
    volumes: ["database:/var/lib/postgresql"]
    healthcheck:
      <<: *often
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, rimay]

  redis:
    <<: *service
    image: redis:8
    user: redis
    # It keeps nothing: every job is a row in the database.
    command: [redis-server, --port, "6379", --save, "", --requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    ports: ["${RIMAY_PRIVATE_ADDRESS:-127.0.0.1}:6379:6379"]
    healthcheck:
      <<: *often
      test: [CMD, redis-cli, -e, -p, "6379", ping]

  store:
    <<: *service
    build: { context: ., target: store }
    # Only S3 asks for a password, so nothing else listens beyond the container.
    command:
      - weed
      - server
      - -dir=/store
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -master.volumeSizeLimitMB=1024
      - -master.garbageThreshold=0.001
      - -volume.max=10000
      - -volume.preStopSeconds=0
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port=8333
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: rimay
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET}
    stop_grace_period: 45s
    ports: ["${RIMAY_PRIVATE_ADDRESS:-127.0.0.1}:8333:8333"]
    volumes: ["store:/store"]
    healthcheck:
      <<: *often
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:8333/status"]

volumes:
  certificates:
  database:
  models:
  store:
  training:
  web:
  worker:
