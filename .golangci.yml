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
        - { pattern: '^(ui\.(Console|Standard)|fmt\.Print.*|os\.Std(out|err))$', msg: an operation prints nothing }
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
          files: ["$all", "!$test", "!**/cmd/iw/**", "!**/tools/**"]
          deny:
            - { pkg: github.com/iterative-works/iw/adapters, desc: use package port }
        nothing-imports-the-cli:
          files: ["$all", "!$test", "!**/cmd/**", "!**/tools/**"]
          deny:
            - { pkg: github.com/iterative-works/iw/internal/cli, desc: imports run from cli downwards }
        only-front-ends-import-work:
          files: ["$all", "!$test", "!**/internal/cli/**", "!**/internal/dash/**", "!**/internal/wording/**", "!**/internal/work/**"]
          deny:
            - { pkg: github.com/iterative-works/iw/internal/work, desc: imports run from work downwards }
        only-operations-import-the-core:
          files: ["$all", "!$test", "!**/internal/cli/**", "!**/internal/dash/**", "!**/internal/wording/**", "!**/internal/work/**", "!**/internal/project/**", "!**/internal/hosting/**"]
          deny:
            - { pkg: github.com/iterative-works/iw/internal/project, desc: imports run from project downwards }
        operations-know-no-front-end:
          files: ["**/internal/work/**"]
          deny:
            - { pkg: github.com/iterative-works/iw/internal/dash, desc: imports run from dash downwards }
            - { pkg: github.com/iterative-works/iw/internal/wording, desc: emit an event }
        # The operations stand in layers, and each imports only from those before it. The runner is the last.
        work-layer-1:
          list-mode: lax
          files: ["**/internal/work/{driver,supervise,source,issues,list,diff,exec,initconfig}/**", "!$test"]
          deny: [{ pkg: github.com/iterative-works/iw/internal/work, desc: see the order in ARCHITECTURE.md }]
        work-layer-2:
          list-mode: lax
          files: ["**/internal/work/{talk,remove,rename,warm,sync}/**", "!$test"]
          allow:
            - github.com/iterative-works/iw/internal/work/driver
            - github.com/iterative-works/iw/internal/work/supervise
          deny: [{ pkg: github.com/iterative-works/iw/internal/work, desc: see the order in ARCHITECTURE.md }]
        work-layer-3:
          list-mode: lax
          files: ["**/internal/work/{launch,check}/**", "!$test"]
          allow:
            - github.com/iterative-works/iw/internal/work/driver
            - github.com/iterative-works/iw/internal/work/supervise
            - github.com/iterative-works/iw/internal/work/talk
            - github.com/iterative-works/iw/internal/work/remove
          deny: [{ pkg: github.com/iterative-works/iw/internal/work, desc: see the order in ARCHITECTURE.md }]
        work-layer-4:
          list-mode: lax
          files: ["**/internal/work/{start,undo,merge}/**", "!$test"]
          allow:
            - github.com/iterative-works/iw/internal/work/driver
            - github.com/iterative-works/iw/internal/work/source
            - github.com/iterative-works/iw/internal/work/issues
            - github.com/iterative-works/iw/internal/work/remove
            - github.com/iterative-works/iw/internal/work/warm
            - github.com/iterative-works/iw/internal/work/launch
            - github.com/iterative-works/iw/internal/work/check
          deny: [{ pkg: github.com/iterative-works/iw/internal/work, desc: see the order in ARCHITECTURE.md }]
        work-layer-5:
          list-mode: lax
          files: ["**/internal/work/{prune,pulls,leave,doctor}/**", "!$test"]
          allow:
            - github.com/iterative-works/iw/internal/work/driver
            - github.com/iterative-works/iw/internal/work/talk
            - github.com/iterative-works/iw/internal/work/remove
            - github.com/iterative-works/iw/internal/work/launch
            - github.com/iterative-works/iw/internal/work/check
            - github.com/iterative-works/iw/internal/work/start
            - github.com/iterative-works/iw/internal/work/merge
            - github.com/iterative-works/iw/internal/work/rename
          deny: [{ pkg: github.com/iterative-works/iw/internal/work, desc: see the order in ARCHITECTURE.md }]
        work-layer-6:
          files: ["**/internal/work/group/**"]
          deny: [{ pkg: github.com/iterative-works/iw/internal/work/runner, desc: see the order in ARCHITECTURE.md }]
        below-the-hooks:
          files: ["**/port/**", "**/adapters/**", "**/internal/git/**", "**/internal/config/**"]
          deny:
            - { pkg: github.com/iterative-works/iw/hooks, desc: imports run from hooks downwards }
  exclusions:
    rules:
      - { linters: [forbidigo], path-except: '^internal/(work|project|hosting|cli|dash)/' }
      - { linters: [forbidigo], path-except: '^internal/(work|project|hosting)/', text: an operation prints nothing }
      # The body of a test that runs once for each backend is no helper.
      - { linters: [thelper], source: '[(, ]func\(t \*testing\.T, ' }

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
