#!/usr/bin/env bash
# Runs the resampler's tests as 64-bit Arm, which shows that NEON gives the same bytes as portable Go.
# Other processors need qemu-user. Usage: scripts/test-arm.sh [GO TEST FLAG...]
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/common.sh

emulator=
if [ "$(go env GOHOSTARCH)" != arm64 ]; then
	have qemu-aarch64 || {
		echo "qemu-aarch64 is missing. Install Debian's qemu-user, or your system's equivalent." >&2
		exit 1
	}
	emulator=qemu-aarch64
fi
export GOARCH=arm64 CGO_ENABLED=0
go vet ./imageops/internal/resample
go test -exec "$emulator" -count=1 -v "$@" ./imageops/internal/resample | grep -v -e '^=== ' -e '\[rapid\] OK'
