PREFIX  ?= $(HOME)/.local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)

.PHONY: build test test-full test-race test-agents record-agents test-forge lint install docs bench dist tools

build: tools ## bin/iw, a static binary
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o bin/iw ./cmd/iw

test: tools ## everything, on real git and tmux, and on herdr if it is installed
	@command -v herdr >/dev/null || echo 'herdr is not on PATH: its cases are skipped, and its adapter is tested on a stand-in'
	go test -p 4 -parallel 8 -timeout 60m $(TESTFLAGS) ./...

test-full: ## the same, with the whole of the matrices and series that test samples
	IW_TEST_FULL=1 $(MAKE) test

test-race: tools ## the unit tests and the contract, under the race detector
	go test -race -parallel 8 -timeout 60m $(TESTFLAGS) $$(go list ./... | grep -v '/cmd/iw$$')

test-forge: tools ## trackers and forges, on a real Gitea and with the real gh and glab
	tools/test-forge

test-agents: tools ## the real coding agents against a scripted model; needs Linux, Node 22, npm and unshare
	go test -C tools/agents -tags agents -parallel 4 -timeout 3h $(TESTFLAGS)

record-agents: tools ## their screens, which test replays
	$(MAKE) test-agents TESTFLAGS='-run TestRecord -record'

lint:
	golangci-lint run ./...
	go vet ./...

install: build ## into PREFIX, with man pages and completions
	go run ./tools/docgen -share build/share
	mkdir -p '$(DESTDIR)$(PREFIX)/bin' '$(DESTDIR)$(PREFIX)/share'
	install -m 755 bin/iw '$(DESTDIR)$(PREFIX)/bin/iw'
	cp -R build/share/. '$(DESTDIR)$(PREFIX)/share'

docs: ## the command reference
	go run ./tools/docgen -reference docs/commands.md

bench: build ## iw beside bare git and tmux, and the peers that are installed
	go run ./tools/bench -iw bin/iw $(BENCHFLAGS)

dist: ## archives and a .deb, unpublished
	goreleaser release --snapshot --clean

tools:
	@command -v go >/dev/null || { echo 'Go is missing: install 1.26 or later from https://go.dev/dl'; exit 1; }
	@command -v git >/dev/null || { echo 'git is missing: apt install git, or brew install git'; exit 1; }
	@command -v tmux >/dev/null || echo 'tmux is missing: apt install tmux, or brew install tmux'
