#!/usr/bin/env bash
# Runs the pinned golangci-lint. Usage: scripts/lint.sh [PACKAGE...]
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/common.sh

scripts/install.sh lint
exec "$lint_dir/bin/golangci-lint" run "$@"
