#!/usr/bin/env bash
# Runs a command with one Postgres and one MinIO named in its environment, and then stops them.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/common.sh

scripts/install.sh servers
if [ -z "${REPRINT_TEST_S3:-}" ] && ! have_minio && docker_answers; then
	# A project and ports of its own leave the user's `docker compose up` alone.
	export REPRINT_COMPOSE=reprint-test-$$ POSTGRES_PORT=0 MINIO_PORT=0
	compose() { docker compose --project-name "$REPRINT_COMPOSE" "$@"; }
	trap 'compose down --volumes' EXIT
	compose up --detach --wait postgres minio
	REPRINT_TEST_POSTGRES="postgres://reprint:reprint-local-only@$(compose port postgres 5432)/reprint?sslmode=disable"
	REPRINT_TEST_S3="http://$(compose port minio 9000)"
	export REPRINT_TEST_POSTGRES REPRINT_TEST_S3
fi
go run ./internal/testenv/withservers "$@"
