#!/usr/bin/env bash
# Builds a release archive and a .deb for this machine's processor. Usage: scripts/dist.sh [FOLDER]
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/release.sh

nfpm_version=2.49.1
nfpm=$tools/nfpm-$nfpm_version/bin/nfpm

out=$(realpath -m "${1:-dist}")
VERSION=$(release_version)
ARCH=$(go env GOARCH)
name=reprint_${VERSION}_linux_$ARCH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tree=$work/$name
umask 022
mkdir -p "$out" "$tree/completions"

scripts/install.sh build
if [ ! -x "$nfpm" ]; then
	echo "Building nfpm into ${nfpm%/*}"
	GOBIN=${nfpm%/*} go install "github.com/goreleaser/nfpm/v2/cmd/nfpm@v$nfpm_version"
fi

# The C library stays shared, because the other codecs are loaded through it.
CGO_ENABLED=1 go build -trimpath -tags nodynamic,staticjpeg -ldflags "-s -w -X main.version=$VERSION" -o "$tree/reprint" ./cmd/reprint
GLIBC=$(objdump --private-headers "$tree/reprint" | grep -oP 'GLIBC_\K[0-9.]+' | sort -V | tail -1)

for shell in bash zsh fish; do
	"$tree/reprint" completion $shell >"$tree/completions/reprint.$shell"
done
scripts/licences.sh >"$tree/THIRD_PARTY_LICENSES"
cp -r LICENSE docs examples "$tree"
find . -maxdepth 1 -name '*.md' -exec cp -t "$tree" {} +
chmod -R u=rwX,go=rX "$tree"

tar --create --gzip --sort=name --owner=0 --group=0 --numeric-owner --file "$out/$name.tar.gz" -C "$work" "$name"
config=$PWD/packaging/nfpm.yaml
(cd "$tree" && export VERSION ARCH GLIBC && "$nfpm" package --config "$config" --target "$out/$name.deb" >/dev/null)
(cd "$out" && sha256sum "$name.tar.gz" "$name.deb" >"$name.sha256")
ls -1sh "$out/$name".*
