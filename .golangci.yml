version: "2"

run:
  build-tags: [realcli]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]

linters:
  default: none
  enable: [depguard, errcheck, errorlint, gosec, govet, ineffassign, nolintlint, revive, staticcheck, unused]

  exclusions:
    # Unchecked errors from printing, closing and removing.
    presets: [std-error-handling]
    rules:
      # Tests hold made-up keys and seeded randomness, and serve only themselves.
      - {path: '_test\.go$', linters: [gosec]}

  settings:
    errcheck:
      exclude-functions:
        - (*database/sql.Tx).Rollback

    nolintlint:
      require-explanation: true
      require-specific: true

    gosec:
      # Running the user's programs on the user's files is this tool's job.
      excludes:
        - G104 # unchecked errors, which errcheck reports
        - G204 # subprocesses
        - G702
        - G122 # file paths
        - G304
        - G703
        - G301 # permissions
        - G302
        - G306

    # The folders of internal/ are the layers. Each imports only those that its rule allows.
    depguard:
      rules:
        core:
          files: ["**/internal/core/**", "!$test"]
          list-mode: lax
          allow: [seconder/internal/core/]
          deny:
            - &upward {pkg: seconder/, desc: "a layer imports only those below it: core, sys, desk, work, clone or server, ui"}
            - &os {pkg: os, desc: this layer does no I/O}
            - &net {pkg: net, desc: this layer does no I/O}
            - &syscall {pkg: syscall, desc: this layer does no I/O}
        council:
          files: ["**/internal/council/**", "!$test"]
          list-mode: lax
          allow: [seconder/internal/council]
          deny: [*upward, *os, *net, *syscall]
        sys:
          files: ["**/internal/sys/**", "!$test"]
          list-mode: lax
          allow: [seconder/internal/core/, seconder/internal/sys/]
          deny: [*upward]
        desk:
          files: ["**/internal/desk/**", "!$test"]
          list-mode: lax
          allow: [seconder/internal/core/, seconder/internal/sys/, seconder/internal/desk]
          deny: [*upward]
        work:
          files: ["**/internal/work/**", "!$test"]
          list-mode: lax
          allow: [seconder/internal/core/, seconder/internal/sys/, seconder/internal/desk, seconder/internal/work/]
          deny: [*upward]
        clone:
          files: ["**/internal/clone/**", "!$test"]
          list-mode: lax
          allow: [seconder/internal/core/, seconder/internal/sys/, seconder/internal/desk, seconder/internal/work/, seconder/internal/clone/]
          deny: [*upward]
        server:
          files: ["**/internal/server/**", "!$test"]
          list-mode: lax
          allow: [seconder/internal/core/, seconder/internal/sys/, seconder/internal/desk, seconder/internal/work/, seconder/internal/server]
          deny: [*upward]
        ledger:
          files: ["**/internal/{work,clone,ui}/**", "**/internal/server/api/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: seconder/internal/sys/ledger, desc: only the desk layer and package server import the ledger}
