# Shared by the scripts that build and check a release, which run from the repository's root.
. scripts/common.sh

have dpkg-query || fail "A release is built on Debian or Ubuntu. Elsewhere, run docker build, or go install ./cmd/reprint."

# release_version prints VERSION if it is set. Else it gives 1.2.0 at the tag v1.2.0, and
# 1.2.0+3.gabc1234 three commits later, which dpkg sorts after 1.2.0.
release_version() {
	local version=${VERSION:-}
	if [ -z "$version" ]; then
		git rev-parse HEAD >/dev/null 2>&1 || fail "Outside a git clone, name the version: make dist VERSION=1.2.0"
		version=$(git describe --tags --match 'v[0-9]*' 2>/dev/null ||
			echo "0.0.0-$(git rev-list --count HEAD)-g$(git rev-parse --short HEAD)")
		version=$(sed -E 's/-([0-9]+)-(g[0-9a-f]+)$/+\1.\2/' <<<"$version")
	fi
	[[ $version =~ ^v?[0-9]+\.[0-9]+\.[0-9]+([-+][0-9A-Za-z.+-]+)?$ ]] || fail "\"$version\" is not a version. Write it as 1.2.0 or 1.2.0-rc1."
	echo "${version#v}"
}

static_libjpeg() { "$(go env CC)" -print-file-name=libjpeg.a; }
