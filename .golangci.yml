version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - exhaustive
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - gosec
    - intrange
    - makezero
    - modernize
    - nilnesserr
    - noctx
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    gocognit:
      min-complexity: 35
    gosec:
      excludes:
        - G104 # errcheck does this
        - G115 # pixel arithmetic narrows integers on purpose
        - G304 # reading the files that the user names is the job
        - G404 # seeded faults and samples need no secrecy
        - G703 # as G304
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
    rules:
      # Code that never ships starts programs and writes readable files.
      - path: _test\.go|^bench/|^internal/(testenv|samples)/
        linters: [gosec]

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/reprint/reprint

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
