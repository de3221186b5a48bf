version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - rowserrcheck
    - testifylint
    - unconvert
    - usestdlibvars
    - usetesting
  settings:
    gocognit:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true
    testifylint:
      disable: [require-error]
    # Imports run one way: apiserver and workers, workflows, activities, drivers.
    depguard:
      rules:
        drivers:
          files: ["**/drivers/**"]
          deny:
            - {pkg: go.temporal.io, desc: drivers know nothing of Temporal}
            - {pkg: github.com/gin-gonic, desc: drivers know nothing of Gin}
            - {pkg: github.com/loopwright/loopwright/activities, desc: imports run one way}
            - {pkg: github.com/loopwright/loopwright/internal/store, desc: drivers know nothing of deployments}
        below-workflows:
          files: ["**/drivers/**", "**/activities/**"]
          deny:
            - {pkg: github.com/loopwright/loopwright/workflows, desc: imports run one way}
        below-servers:
          files: ["**/drivers/**", "**/activities/**", "**/workflows/**"]
          deny:
            - {pkg: github.com/loopwright/loopwright/apiserver, desc: imports run one way}
            - {pkg: github.com/loopwright/loopwright/workers, desc: imports run one way}
        workflows:
          files: ["**/workflows/**", "!$test"]
          deny:
            - {pkg: github.com/loopwright/loopwright/drivers, desc: workflows do no I/O}
            - {pkg: github.com/loopwright/loopwright/internal/store, desc: workflows do no I/O}
        temporal-server:
          files: ["!**/internal/embedded/**"]
          deny:
            - {pkg: go.temporal.io/server, desc: "it takes minutes to build, so only internal/embedded imports it"}
            - {pkg: github.com/temporalio/ui-server, desc: only internal/embedded imports it}
        embedded:
          files: ["!**/cmd/**", "!**/tests/**", "!**/internal/embedded/**"]
          deny:
            - {pkg: github.com/loopwright/loopwright/internal/embedded, desc: only cmd and tests may pay for linking the server}
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: workers/survey\.go, linters: [staticcheck], text: SA1019}

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/loopwright/loopwright]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
