GO ?= go
export CGO_ENABLED = 0

.PHONY: build install dist demo shop test race soak lint bench screenshots

build:
	$(GO) build -o bin/ ./cmd/conductor ./cmd/conductor-temporal

install:
	$(GO) install ./cmd/conductor ./cmd/conductor-temporal

# Release archives for each platform, with checksums, in dist.
dist:
	.ci/dist

demo:
	$(GO) build -o bin/ ./cmd/conductor
	@examples/demo.sh bin/conductor

shop:
	$(GO) build -o bin/ ./cmd/conductor
	@examples/shop/demo.sh bin/conductor

test:
	$(GO) test -timeout 60m ./...

# Needs a C compiler.
race:
	CGO_ENABLED=1 $(GO) test -race -count 1 -timeout 60m ./...

# The long forms of the tests.
soak:
	$(GO) test ./compiler/diff -run Random -places 5
	$(GO) test ./cmd/conductor-temporal -run Conformance -long
	$(GO) test ./runtime/machine -run Simulation -runs 10000 -timeout 30m
	$(GO) test ./cmd/conductor -run Killed -kills 200 -timeout 30m
	$(GO) test ./cmd/conductor-temporal -run LongRun -steps 10000 -v -timeout 60m

# Needs golangci-lint, tsc and biome on PATH, at the versions in .ci/run.
lint:
	golangci-lint run ./...
	for example in wordcount shop/api shop/client; do (cd examples/$$example && golangci-lint run ./...) || exit; done
	tsc --project cmd/internal/web/page
	cd cmd/internal/web/page && biome check --error-on-warnings
	$(GO) vet ./...
	GOOS=darwin $(GO) vet ./...
	GOOS=windows $(GO) build ./...

# Needs task, tofu and temporal on PATH.
bench:
	$(GO) test ./cmd/conductor -run '^$$' -bench . -benchtime 1x -timeout 60m
	$(GO) test ./cmd/conductor-temporal -run '^$$' -bench . -benchtime 1x -timeout 60m

# Redraws the pictures in docs/images, from the example. Needs tmux and chromium.
screenshots:
	$(GO) test ./cmd/conductor -count 1 -run Screenshots -pictures $(CURDIR)/docs/images
