# Shared by the other scripts, which run from the repository's root.

# Outside the repository, so that every clone and worktree shares one copy.
tools=${REPRINT_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/reprint}
lint_version=2.16.0
lint_dir=$tools/golangci-lint-$lint_version

fail() {
	echo "$*" >&2
	exit 1
}

have() { command -v "$1" >/dev/null 2>&1; }

have_minio() { have minio || [ -x "$tools/minio/bin/minio" ]; }

# REPRINT_DOCKER=no keeps the scripts away from Docker.
docker_answers() {
	[ "${REPRINT_DOCKER:-}" != no ] && have docker &&
		docker compose version >/dev/null 2>&1 && docker info >/dev/null 2>&1
}
