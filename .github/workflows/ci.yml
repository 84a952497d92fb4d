name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # A release takes its version from the tags.
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: 1.27.x
      - name: Keep MinIO, the linter and nfpm
        uses: actions/cache@v4
        with:
          path: ~/.cache/reprint
          key: tools-${{ runner.os }}-${{ hashFiles('scripts/*.sh') }}
      - run: .ci/run

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: docker build --tag reprint .
      - run: docker run --rm reprint version
