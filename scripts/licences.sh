#!/usr/bin/env bash
# Prints the licence of everything that a release's program contains.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/release.sh

# section TITLE FILE
section() {
	printf '\n\n======== %s ========\n\n' "$1"
	cat "$2"
}

# Each folder that gives code or an embedded file to the program, as "MODULE@VERSION ROOT FOLDER".
folders() {
	# shellcheck disable=SC2016 # a Go template
	go list -deps -f '{{$p := .}}{{with .Module}}{{if not .Main}}{{$m := printf "%s@%s\t%s" .Path .Version .Dir}}
{{- printf "%s\t%s\n" $m $p.Dir}}{{range $p.EmbedFiles}}{{printf "%s\t%s/%s\n" $m $p.Dir .}}{{end}}{{end}}{{end}}' ./cmd/reprint
}

# The licence files in those folders and above them, as "MODULE@VERSION ROOT FILE".
licence_files() {
	local module root folder
	folders | while IFS=$'\t' read -r module root folder; do
		while [[ $folder == "$root"* ]]; do
			[ ! -d "$folder" ] || printf '%s\t%s\t%s\n' "$module" "$root" "$folder"
			folder=${folder%/*}
		done
	done | sort -u | while IFS=$'\t' read -r module root folder; do
		find "$folder" -maxdepth 1 -type f -regextype egrep ! -name '*.go' \
			-iregex '.*/((un)?licen[cs]e|copying|notice|patents)[^/]*' -printf "$module\t$root\t%p\n"
	done | LC_ALL=C sort
}

files=$(licence_files)
unlicensed=$(comm -23 <(folders | cut -f1 | sort -u) <(cut -f1 <<<"$files" | sort -u))
[ -z "$unlicensed" ] || fail "These modules have no licence file, so they cannot be shipped: $unlicensed"

cat packaging/licences/preface
section reprint LICENSE
section "The Go runtime and standard library" "$(go env GOROOT)/LICENSE"

while IFS=$'\t' read -r module root file; do
	# A 3RD-PARTY file also quotes the licences of what is not compiled in.
	if [[ $file != *3RD-PARTY* ]] && grep -qE 'Mozilla Public License|GENERAL PUBLIC LICENSE' "$file"; then
		grep -qF "$(cut -d/ -f1-3 <<<"${module%@*}")" packaging/licences/preface ||
			fail "$module puts duties on those who pass it on. State them in packaging/licences/preface and docs/install.md."
	fi
	section "$module: ${file#"$root"/}" "$file"
done <<<"$files"

# The modules that embed these two do not carry their licences.
section "libyuv, inside the WebAssembly AVIF codec" packaging/licences/libyuv
section "wasi-libc, inside the WebAssembly codecs" packaging/licences/wasi-libc

jpeg=$(dpkg-query --search "$(realpath "$(static_libjpeg)")" | cut -d: -f1)
section "libjpeg-turbo $(dpkg-query --show --showformat '${Version}' "$jpeg")" "/usr/share/doc/$jpeg/copyright"
