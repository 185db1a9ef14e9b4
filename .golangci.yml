version: "2"

linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - exhaustive
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - (io.Closer).Close
        - (net.Conn).Close
        - (net.Listener).Close
        - (*os.File).Close
        - (*os.Root).Close
    exhaustive:
      default-signifies-exhaustive: true
    misspell:
      locale: ""
    usetesting:
      os-mkdir-temp: false # socket paths must be shorter than t.TempDir makes them
    depguard:
      rules:
        one-place-runs-programs:
          files: ["$all", "!**/internal/run/**"]
          deny:
            - { pkg: os/exec, desc: use internal/run }
        go-git-subpackages-only:
          deny:
            - { pkg: "github.com/go-git/go-git/v5$", desc: the root package refuses ordinary repositories and slows start-up }
        only-main-knows-adapters:
          files: ["$all", "!$test", "!**/cmd/iw/**"]
          deny:
            - { pkg: github.com/iterative-works/iw/adapters, desc: use package port }
        nothing-imports-the-cli:
          files: ["$all", "!$test", "!**/cmd/**", "!**/tools/**"]
          deny:
            - { pkg: github.com/iterative-works/iw/internal/cli, desc: imports run from cli downwards }
        only-front-ends-import-work:
          files: ["$all", "!$test", "!**/internal/cli/**", "!**/internal/dash/**"]
          deny:
            - { pkg: github.com/iterative-works/iw/internal/work, desc: imports run from work downwards }
        below-the-hooks:
          files: ["**/port/**", "**/adapters/**", "**/internal/git/**", "**/internal/config/**"]
          deny:
            - { pkg: github.com/iterative-works/iw/hooks, desc: imports run from hooks downwards }
  exclusions:
    rules:
      # The body of a test that runs once for each backend is no helper.
      - { linters: [thelper], source: '[(, ]func\(t \*testing\.T, ' }

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
