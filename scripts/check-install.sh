#!/usr/bin/env bash
# Installs the last commit in each way that docs/install.md gives, and runs a job with it outside the checkout.
# Usage: scripts/check-install.sh [cgo] [portable] [archive] [deb] [library] [cross] [bare]
# The default is all but bare, which needs root and debootstrap, and downloads a Debian system.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/release.sh

[ $# -gt 0 ] || set -- cgo portable archive deb library cross
for way; do
	[[ $way =~ ^(cgo|portable|archive|deb|library|cross|bare)$ ]] || fail "$(sed -n 's/^# Usage/Usage/p' scripts/check-install.sh)"
done
if [ -z "${REPRINT_TEST_S3:-}" ]; then
	scripts/install.sh build peers
	exec scripts/with-servers.sh scripts/check-install.sh "$@"
fi

# Users do not have the Makefile's flags.
export GOFLAGS=-buildvcs=auto
work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"' EXIT
clone=$work/clone
git clone --quiet --config advice.detachedHead=false "file://$PWD" "$clone"
cd "$clone"
version=$(release_version)
release=$work/dist/reprint_${version}_linux_$(go env GOARCH)
go build -o "$work/demo" ./internal/samples/demo

# expect TEXT PART
expect() { [[ $1 == *"$2"* ]] || fail "Expected \"$2\" in: $1"; }

# run_job PROGRAM [PARENT_FOLDER] makes the versions of a table's images in a bucket, and has ImageMagick measure them.
run_job() (
	cd "$(mktemp -d -p "${2:-$work}")"
	chmod a+rwx .
	mkdir bin
	ln -s "$1" bin/reprint
	cp -r "$clone/examples" .
	"$work/demo" s3 >log 2>&1 || fail "The job failed: $(cat log)"
	local rows=demo/bucket/uploads/image/file
	expect "$(identify -format '%m %wx%h, ' $rows/1/{large,card,thumb}_*)" "JPEG 1200x800, JPEG 600x400, JPEG 200x150"
	for row in "$rows"/*; do
		expect "$(identify -format '%wx%h, ' "$row"/{card,thumb}_*)" "600x400, 200x150"
	done

	# Which codec serves these formats depends on the build and on the system.
	mkdir first
	cp $rows/1/thumb_* first/a.jpg
	{
		bin/reprint run --from first --to second --size webp=fill:96x64,format=webp --size avif=fill:96x64,format=avif &&
			bin/reprint run --from second --to third --size back=fit:48x48,format=jpeg
	} >log 2>&1 || fail "A job with WebP and AVIF failed: $(cat log)"
	expect "$(identify -format '%m %wx%h, ' third/*)" "JPEG 48x32, JPEG 48x32"
)

# check_release PROGRAM LICENCES BASH_COMPLETION ZSH_COMPLETION FISH_COMPLETION
check_release() {
	expect "$("$1" version)" "reprint $version ("
	expect "$("$1" version)" libjpeg-turbo
	local others contents module completion
	others=$(objdump --private-headers "$1" | awk '$1 == "NEEDED" && $2 !~ /^(lib(c|m|dl|pthread|resolv)\.so|ld-linux)/ {print $2}')
	[ -z "$others" ] || fail "The program needs more than the C library: $others"
	contents=$(go version -m "$1" | awk '$1 == "dep" {print $2 "@" $3}')
	for module in $contents libjpeg-turbo; do
		grep -qF "======== $module" "$2" || fail "$2 lacks the licence of $module."
	done
	for completion in "${@:3}"; do
		grep -q __complete "$completion" || fail "$completion is not a completion script."
	done
	run_job "$1"
}

build_release() { [ -f "$release.deb" ] || make --silent dist DIST="$work/dist"; }

# go_install CGO_ENABLED JPEG_CODEC
go_install() {
	CGO_ENABLED=$1 GOBIN=$work/gobin$1 go install ./cmd/reprint
	expect "$("$work/gobin$1/reprint" version)" "reprint v"
	expect "$("$work/gobin$1/reprint" version)" "$2"
	run_job "$work/gobin$1/reprint"
}

check_cgo() { go_install 1 libjpeg-turbo; }

check_portable() { go_install 0 image/jpeg; }

check_archive() {
	build_release
	(cd "$work/dist" && sha256sum --check --quiet "$release.sha256")
	tar -xzf "$release.tar.gz" -C "$work"
	local tree=$work/${release##*/}
	check_release "$tree"/{reprint,THIRD_PARTY_LICENSES,completions/reprint.{bash,zsh,fish}}
}

check_deb() {
	build_release
	dpkg-deb --extract "$release.deb" "$work/deb"
	[[ $(dpkg-deb --field "$release.deb" Depends Recommends) != *-dev* ]] || fail "The package asks for development packages."
	check_release "$work/deb/usr"/{bin/reprint,share/doc/reprint/copyright} \
		"$work/deb/usr/share"/{bash-completion/completions/reprint,zsh/vendor-completions/_reprint,fish/vendor_completions.d/reprint.fish}
}

check_library() (
	cp -r packaging/testdata/importer "$work"
	cd "$work/importer"
	go mod init example.com/importer 2>/dev/null
	go mod edit -replace "github.com/reprint/reprint=$clone"
	go mod tidy 2>log || fail "$(cat log)"
	go test -count=1 ./...
)

check_cross() {
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go build -o /dev/null ./cmd/reprint
	CGO_ENABLED=0 GOOS=linux GOARCH=arm64 go build -o /dev/null ./cmd/reprint
}

# check_bare runs the archive on a minimal Debian, and then installs the .deb there as the Dockerfile does.
check_bare() {
	{ have debootstrap && [ "$(id -u)" = 0 ]; } || fail "bare needs root and debootstrap."
	build_release
	local root=$work/root
	unshare --mount debootstrap --variant=minbase "${SUITE:-bookworm}" "$root" >"$work/log" 2>&1 || fail "$(tail "$work/log")"
	cp "$release.deb" "$root"
	# AWS_CA_BUNDLE would name a file outside the root.
	cat >"$work/in-root" <<-EOF
		#!/bin/sh
		exec chroot --userspec=65532:65532 "$root" env --unset=AWS_CA_BUNDLE --chdir="\${PWD#$root}" PATH=/opt:/usr/bin TMPDIR=/tmp HOME=/tmp reprint "\$@"
	EOF
	chmod +x "$work/in-root"

	tar -xzf "$release.tar.gz" -C "$root/opt" --strip-components=1
	(cd "$root/tmp" && "$work/in-root" version)
	run_job "$work/in-root" "$root/tmp"

	rm "$root/opt/reprint"
	chroot "$root" env TMPDIR=/tmp DEBIAN_FRONTEND=noninteractive sh -c 'apt-get update && apt-get install --yes /*.deb' \
		>"$work/log" 2>&1 || fail "$(tail "$work/log")"
	(cd "$root/tmp" && "$work/in-root" version) | tee "$work/log"
	! grep -q slower "$work/log" || fail "The package's recommendations leave a slower codec in use."
	run_job "$work/in-root" "$root/tmp"
}

for way; do
	"check_$way"
	echo "ok: $way"
done
