# Postgres and MinIO for trying reprint, reachable from this machine only.
# The passwords are throwaway. See docs/development.md.

x-minio-image: &minio-image
  # MinIO no longer publishes images. Silo is a fork with the same settings and commands.
  image: ${MINIO_IMAGE:-pgsty/silo:RELEASE.2026-11-12T00-00-00Z@sha256:c20d112390b9a9ce8c11b8af95ad35bcaa62f4759663c09c936cd8d2b511f329}

services:
  postgres:
    image: ${POSTGRES_IMAGE:-postgres:17}
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: reprint
      POSTGRES_PASSWORD: reprint-local-only
      POSTGRES_DB: reprint
    ports:
      - 127.0.0.1:${POSTGRES_PORT:-5432}:5432
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the image's set-up runs a temporary server on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=reprint]
      interval: 1s
      retries: 60

  minio:
    <<: *minio-image
    command: [server, /data]
    environment:
      MINIO_ROOT_USER: reprint
      MINIO_ROOT_PASSWORD: reprint-local-only
      MINIO_KMS_SECRET_KEY: reprint-key:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=
      MINIO_UPDATE: "off"
    ports:
      - 127.0.0.1:${MINIO_PORT:-9000}:9000
    volumes:
      - minio:/data
    healthcheck:
      test: [CMD, mc, ready, local]
      interval: 1s
      retries: 60

  bucket:
    <<: *minio-image
    depends_on:
      minio:
        condition: service_healthy
    environment:
      MC_HOST_store: http://reprint:reprint-local-only@minio:9000
    entrypoint: [mc, mb, --ignore-existing, store/photos]

  # Runs only when asked, in this folder: docker compose run --rm reprint run job.yaml
  reprint:
    build: .
    profiles: [cli]
    depends_on:
      postgres:
        condition: service_healthy
      bucket:
        condition: service_completed_successfully
    environment:
      DATABASE_URL: postgres://reprint:reprint-local-only@postgres/reprint?sslmode=disable
      BUCKET: photos
      AWS_ENDPOINT_URL: http://minio:9000
      AWS_REGION: us-east-1
      AWS_ACCESS_KEY_ID: reprint
      AWS_SECRET_ACCESS_KEY: reprint-local-only
    volumes:
      - .:/work

volumes:
  postgres:
  minio:
