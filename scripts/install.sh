#!/usr/bin/env bash
# Installs what is missing, and does nothing otherwise.
# Usage: scripts/install.sh [build] [servers] [peers] [arm] [lint]    (default: all)
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/common.sh

minio_module=github.com/minio/minio@v0.0.0-20260212201848-7aac2a2c5b7c

# system_install DEBIAN_PACKAGES HOMEBREW_PACKAGES
system_install() {
	if [ "$(uname)" = Darwin ]; then
		fail "Something is missing. Run: brew install $2"
	fi
	have apt-get || fail "Install your system's equivalent of these Debian packages: $1"
	local sudo=
	if [ "$(id -u)" != 0 ]; then
		have sudo || fail "As root, run: apt-get install $1"
		sudo=sudo
	fi
	echo "Installing $1"
	$sudo apt-get update -qq
	# shellcheck disable=SC2086 # a list of names
	$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $1 >/dev/null
}

# tool_install DIR CONDA_PACKAGE GO_PACKAGE puts a program in DIR/bin: ready-made if a conda client
# is at hand, and else built from its own module.
tool_install() {
	local client
	for client in micromamba mamba conda; do
		have $client || continue
		echo "Installing $2 from conda-forge into $1"
		$client create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "$2" && return
	done
	echo "Building $3 into $1, which takes a few minutes"
	CGO_ENABLED=0 GOBIN=$1/bin go install "$3" ||
		fail "Could not build it. Install micromamba and try again, or put the program in $1/bin."
}

install_build() {
	# shellcheck disable=SC2086 # a list of flags
	printf '#include <stdio.h>\n#include <jpeglib.h>\n' | ${CC:-cc} ${CGO_CFLAGS:-} -fsyntax-only -x c - 2>/dev/null ||
		system_install "gcc libc6-dev libjpeg-dev" jpeg-turbo
	# The patterns name packages that only some releases have.
	have_codecs || (system_install "libdeflate0 libwebp7 libde265-0 libheif1 \
?exact-name(libdav1d6) ?exact-name(libdav1d7) ?exact-name(libheif-plugin-aomenc)" "libdeflate webp libde265 dav1d libheif") ||
		echo "Going on without them: reprint has slower codecs of its own." >&2
}

# have_codecs looks for the libraries that reprint loads, where it finds them, as it runs.
have_codecs() {
	local known library
	known=$(/sbin/ldconfig -p 2>/dev/null || ls /opt/homebrew/lib /usr/local/lib 2>/dev/null || true)
	for library in libdeflate libwebp libde265 libdav1d libheif; do
		[[ $known == *"$library."* ]] || return 1
	done
}

# Tests compare reprint's keys and sizes with CarrierWave's own.
install_peers() {
	{ have convert && ruby -e 'require "carrierwave"; require "mini_magick"' 2>/dev/null; } ||
		system_install "ruby-carrierwave ruby-mini-magick imagemagick" "imagemagick ruby && gem install carrierwave mini_magick"
}

install_servers() {
	# Tests that restart Postgres need the program itself, with or without Docker.
	have initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null ||
		compgen -G '/opt/homebrew/opt/postgresql*/bin/initdb' >/dev/null ||
		compgen -G '/usr/local/opt/postgresql*/bin/initdb' >/dev/null ||
		system_install postgresql postgresql@17
	have pgbouncer || [ -x /usr/sbin/pgbouncer ] || system_install pgbouncer pgbouncer
	have_minio || docker_answers || tool_install "$tools/minio" minio-server "$minio_module"
}

# scripts/test-arm.sh needs an emulator, except on Arm itself.
install_arm() {
	case $(uname -m) in
	aarch64 | arm64) ;;
	*) have qemu-aarch64 || system_install qemu-user qemu ;;
	esac
}

install_lint() {
	[ -x "$lint_dir/bin/golangci-lint" ] || tool_install "$lint_dir" "golangci-lint=$lint_version" \
		"github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$lint_version"
}

have go || fail "Go is not installed. Install the version that go.mod names, or a later one."
[ $# -gt 0 ] || set -- build servers peers arm lint
for part; do
	case $part in
	build | servers | peers | arm | lint) "install_$part" ;;
	*) fail "Usage: scripts/install.sh [build] [servers] [peers] [arm] [lint]" ;;
	esac
done
