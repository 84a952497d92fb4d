# The .deb. scripts/dist.sh sets the variables, and runs nfpm in the folder that becomes the archive.
name: reprint
version: ${VERSION}
arch: ${ARCH}
section: graphics
maintainer: the reprint authors
license: MIT
description: |
  Remake the resized versions of stored images
  reprint reads the names of images from Postgres, a manifest or a listing,
  downloads the originals from S3 or a folder, makes their versions and stores
  them. It resumes after any crash.
depends:
  - libc6 (>= ${GLIBC})
  - ca-certificates
# Loaded when a picture needs them. Without them, slower codecs inside the program do the work.
recommends:
  - libdeflate0
  - libwebp7
  - libde265-0
  - libdav1d7 | libdav1d6
  - libheif1
  - libheif-plugin-aomenc # Before Debian 13, part of libheif1.
contents:
  - {src: reprint, dst: /usr/bin/reprint}
  - {src: completions/reprint.bash, dst: /usr/share/bash-completion/completions/reprint}
  - {src: completions/reprint.zsh, dst: /usr/share/zsh/vendor-completions/_reprint}
  - {src: completions/reprint.fish, dst: /usr/share/fish/vendor_completions.d/reprint.fish}
  # Slim container images drop every file under /usr/share/doc that has another name.
  - {src: THIRD_PARTY_LICENSES, dst: /usr/share/doc/reprint/copyright}
  - {src: docs, dst: /usr/share/doc/reprint/docs, type: tree}
  - {src: examples, dst: /usr/share/doc/reprint/examples, type: tree}
