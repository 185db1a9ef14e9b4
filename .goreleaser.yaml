version: 2
project_name: iw

before:
  hooks:
    - go run ./tools/docgen -share build/share
    - go run ./tools/docgen -share build/deb -name iw-cli

builds:
  - id: iw
    main: ./cmd/iw
    binary: iw
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]

archives:
  - formats: [tar.gz]
    files:
      - README.md
      - CHANGELOG.md
      - docs/*
      - herdr-plugin/*
      - { src: build/share, dst: share }

# Debian's wireless tool owns the package name iw, the file sbin/iw (which some
# releases merge into bin), and iw's completion. So this package is iw-cli, and
# its program named iw stays off PATH.
nfpms:
  - package_name: iw-cli
    formats: [deb]
    maintainer: The iw maintainers
    description: One git worktree and one terminal workspace for each issue
    section: vcs
    bindir: /usr/lib/iw-cli/bin
    dependencies: ["git (>= 1:2.31)"]
    recommends: ["tmux (>= 3.1)"]
    contents:
      - { src: /usr/lib/iw-cli/bin/iw, dst: /usr/bin/iw-cli, type: symlink }
      - { src: build/deb/man/man1/*, dst: /usr/share/man/man1/ }
      - { src: build/deb/bash-completion/completions/*, dst: /usr/share/bash-completion/completions/ }
      - { src: build/deb/zsh/site-functions/*, dst: /usr/share/zsh/vendor-completions/ }
      - { src: build/deb/fish/vendor_completions.d/*, dst: /usr/share/fish/vendor_completions.d/ }
      - { src: herdr-plugin/*, dst: /usr/share/iw-cli/herdr-plugin/ }
      - { src: docs/*, dst: /usr/share/doc/iw-cli/ }

changelog:
  disable: true
