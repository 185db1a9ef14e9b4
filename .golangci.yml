version: "2"

linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - exhaustive
    - forbidigo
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
    forbidigo:
      analyze-types: true
      forbid:
        - { pattern: '^git\.(Text|Fields|Command)$', msg: give the command a name in internal/git }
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
          files: ["$all", "!$test", "!**/internal/cli/**", "!**/internal/dash/**", "!**/internal/work/**"]
          deny:
            - { pkg: github.com/iterative-works/iw/internal/work, desc: imports run from work downwards }
        only-operations-import-the-core:
          files: ["$all", "!$test", "!**/internal/cli/**", "!**/internal/dash/**", "!**/internal/work/**", "!**/internal/project/**", "!**/internal/hosting/**"]
          deny:
            - { pkg: github.com/iterative-works/iw/internal/project, desc: imports run from project downwards }
        operations-know-no-front-end:
          files: ["**/internal/work/**"]
          deny:
            - { pkg: github.com/iterative-works/iw/internal/dash, desc: imports run from dash downwards }
        # Each family of operations names the others that it may import.
        work-first:
          list-mode: lax
          files: ["**/internal/work/supervise/**", "**/internal/work/source/**", "**/internal/work/remove/**", "**/internal/work/list/**", "**/internal/work/initconfig/**", "**/internal/work/exec/**", "**/internal/work/sync/**", "**/internal/work/warm/**", "**/internal/work/issues/**", "!$test"]
          deny: [{ pkg: github.com/iterative-works/iw/internal/work, desc: see the order in ARCHITECTURE.md }]
        work-talk:
          list-mode: lax
          files: ["**/internal/work/talk/**", "!$test"]
          allow:
            - github.com/iterative-works/iw/internal/work/supervise
          deny: [{ pkg: github.com/iterative-works/iw/internal/work, desc: see the order in ARCHITECTURE.md }]
        work-launch:
          list-mode: lax
          files: ["**/internal/work/launch/**", "!$test"]
          allow:
            - github.com/iterative-works/iw/internal/work/supervise
            - github.com/iterative-works/iw/internal/work/talk
          deny: [{ pkg: github.com/iterative-works/iw/internal/work, desc: see the order in ARCHITECTURE.md }]
        work-start:
          list-mode: lax
          files: ["**/internal/work/start/**", "**/internal/work/undo/**", "!$test"]
          allow:
            - github.com/iterative-works/iw/internal/work/launch
            - github.com/iterative-works/iw/internal/work/remove
            - github.com/iterative-works/iw/internal/work/source
            - github.com/iterative-works/iw/internal/work/warm
          deny: [{ pkg: github.com/iterative-works/iw/internal/work, desc: see the order in ARCHITECTURE.md }]
        work-finish:
          list-mode: lax
          files: ["**/internal/work/merge/**", "!$test"]
          allow:
            - github.com/iterative-works/iw/internal/work/remove
          deny: [{ pkg: github.com/iterative-works/iw/internal/work, desc: see the order in ARCHITECTURE.md }]
        work-leave:
          list-mode: lax
          files: ["**/internal/work/leave/**", "!$test"]
          allow:
            - github.com/iterative-works/iw/internal/work/launch
            - github.com/iterative-works/iw/internal/work/remove
            - github.com/iterative-works/iw/internal/work/start
          deny: [{ pkg: github.com/iterative-works/iw/internal/work, desc: see the order in ARCHITECTURE.md }]
        work-pulls:
          list-mode: lax
          files: ["**/internal/work/pulls/**", "!$test"]
          allow:
            - github.com/iterative-works/iw/internal/work/talk
            - github.com/iterative-works/iw/internal/work/remove
            - github.com/iterative-works/iw/internal/work/merge
          deny: [{ pkg: github.com/iterative-works/iw/internal/work, desc: see the order in ARCHITECTURE.md }]
        work-checkup:
          list-mode: lax
          files: ["**/internal/work/doctor/**", "!$test"]
          allow:
            - github.com/iterative-works/iw/internal/work/supervise
            - github.com/iterative-works/iw/internal/work/talk
            - github.com/iterative-works/iw/internal/work/launch
            - github.com/iterative-works/iw/internal/work/remove
            - github.com/iterative-works/iw/internal/work/start
          deny: [{ pkg: github.com/iterative-works/iw/internal/work, desc: see the order in ARCHITECTURE.md }]
        below-the-hooks:
          files: ["**/port/**", "**/adapters/**", "**/internal/git/**", "**/internal/config/**"]
          deny:
            - { pkg: github.com/iterative-works/iw/hooks, desc: imports run from hooks downwards }
  exclusions:
    rules:
      - { linters: [forbidigo], path-except: '^internal/(work|project|hosting|cli|dash)/' }
      # The body of a test that runs once for each backend is no helper.
      - { linters: [thelper], source: '[(, ]func\(t \*testing\.T, ' }

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
