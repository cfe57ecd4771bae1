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

    depguard:
      rules:
        pure:
          files: ["**/internal/{record,policy,gate,objection,erasure,content,review,patch,council,shell,intent}/**", "!$test"]
          list-mode: lax
          allow:
            - seconder/internal/record$
            - seconder/internal/policy$
            - seconder/internal/gate$
            - seconder/internal/objection$
            - seconder/internal/review$
            - seconder/internal/patch$
            - seconder/internal/council$
            - seconder/internal/council/outbound$
            - seconder/internal/shell$
          deny:
            - {pkg: seconder/, desc: a pure package imports no other layer}
            - {pkg: os, desc: a pure package does no I/O}
            - {pkg: net, desc: a pure package does no I/O}
            - {pkg: syscall, desc: a pure package does no I/O}
        doors:
          files: ["$all", "!**/cmd/seconder/**", "!**/packaging/generate/**", "!**/internal/{cli,hook,mcp,api,web,demo}/**"]
          list-mode: lax
          deny:
            - {pkg: seconder/internal/cli, desc: &door only cmd/seconder and other doors import a door}
            - {pkg: seconder/internal/hook, desc: *door}
            - {pkg: seconder/internal/mcp, desc: *door}
            - {pkg: seconder/internal/api, desc: *door}
            - {pkg: seconder/internal/web, desc: *door}
            - {pkg: seconder/internal/demo, desc: *door}
        ledger:
          files: ["$all", "!$test", "!**/test/fill/**", "!**/internal/{ledger,desk,coverage,report,audit,pager,team}/**"]
          list-mode: lax
          deny:
            - {pkg: seconder/internal/ledger, desc: "only desk, coverage, report, audit, pager and team use the ledger"}
