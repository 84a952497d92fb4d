PACKAGES ?= ./...

# nodynamic keeps the fallback codecs from looking for system libraries at every start.
# staticjpeg links libjpeg-turbo in, as releases do. It is left out where there is no static library, or where
# the linker has been pointed elsewhere. That is decided late, once the library is installed.
GIVEN_GOFLAGS := $(GOFLAGS)
STATIC_JPEG = $(if $(CGO_LDFLAGS),,$(shell test -f "$$($(CC) -print-file-name=libjpeg.a 2>/dev/null)" && echo ,staticjpeg))
export GOFLAGS = -tags=nodynamic$(STATIC_JPEG) $(GIVEN_GOFLAGS)
# Property tests try the same cases on every run. 0 picks new ones.
export RAPID_SEED ?= 1

# Homebrew keeps libjpeg-turbo where the compiler does not look.
ifeq ($(shell uname),Darwin)
JPEG := $(shell brew --prefix jpeg-turbo 2>/dev/null)
export CGO_CFLAGS := -O2 -I$(JPEG)/include $(CGO_CFLAGS)
export CGO_LDFLAGS := -L$(JPEG)/lib $(CGO_LDFLAGS)
endif

.PHONY: build install test test-long lint demo demo-s3 bench bench-breadth bench-memory bench-scale dist check-install libraries

build: libraries
	go build -trimpath -o bin/reprint ./cmd/reprint

install: libraries
	go install -trimpath ./cmd/reprint

# Go's test cache cannot see that e2e builds the binary, hence -count=1.
test: libraries
	@scripts/install.sh peers
	scripts/with-servers.sh go test -race -count=1 $(TESTFLAGS) $(PACKAGES)

test-long: libraries
	scripts/with-servers.sh go test -count=1 -timeout 1h -v ./e2e -run 'Undisturbed|AnyHistory|RealPhotographs' -long $(TESTFLAGS)

lint: libraries
	scripts/lint.sh $(PACKAGES)
	go vet $(PACKAGES)
	CGO_ENABLED=0 go build ./...

demo: build
	go run ./internal/samples/demo folder

demo-s3: build
	scripts/with-servers.sh go run ./internal/samples/demo s3

bench: build
	go run ./bench $(BENCHFLAGS)

dist:
	scripts/dist.sh $(DIST)

check-install:
	scripts/check-install.sh

bench-scale: build
	scripts/with-servers.sh go run ./bench/scale $(BENCHFLAGS)

bench-breadth: build
	go run ./bench -breadth $(BENCHFLAGS)

bench-memory: libraries
	go test ./e2e -run '^$$' -bench Memory -benchtime 1x

libraries:
	@scripts/install.sh build
