#!/usr/bin/env bash
# Installs conda-forge's libvips if it is missing, and builds bin/bench-libvips on it.
set -euo pipefail
cd "$(dirname "$0")/../.."
. scripts/common.sh

version=8.18
prefix=$tools/libvips-$version
if [ ! -e "$prefix/include/glib-2.0/glib.h" ]; then
	if ! have micromamba; then
		echo "The libvips peer comes from conda-forge. Install micromamba, or leave it out: make bench BENCHFLAGS='-peer sharp'" >&2
		exit 1
	fi
	micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "libvips=$version" glib
fi
mkdir -p bin
${CC:-cc} -O2 -o bin/bench-libvips bench/libvips/resize.c \
	-I"$prefix/include" -I"$prefix/include/glib-2.0" -I"$prefix/lib/glib-2.0/include" \
	-L"$prefix/lib" -Wl,-rpath,"$prefix/lib" -lvips -lgobject-2.0 -lglib-2.0 -lm
