FROM golang:1.27-bookworm AS build
WORKDIR /src
COPY . .
ARG VERSION=0.0.0
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache \
    make dist VERSION="$VERSION"

FROM debian:bookworm-slim
# The package's recommendations are the fast codecs.
RUN --mount=from=build,source=/src/dist,target=/dist \
    apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes /dist/*.deb \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 65532 reprint \
    && useradd --uid 65532 --gid 65532 --create-home --home-dir /work reprint
# By number, so that Kubernetes can see that it is not root.
USER 65532:65532
WORKDIR /work
ENTRYPOINT ["reprint"]
CMD ["--help"]
