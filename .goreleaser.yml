# .ci/release builds this and tries the results.
version: 2
project_name: seconder

before:
  hooks:
    - go run ./packaging/generate -into build -version v{{ .Version }}
    - sh -c 'gzip -9n build/man/*.1'

builds:
  - main: ./cmd/seconder
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -X seconder/internal/ui/cli.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    files:
      - LICENSE
      - README.md
      - docs
      - {src: build/man, dst: man}
      - {src: build/completions, dst: completions}
      - {src: packaging/schema, dst: schema}
      - {src: packaging/seconder.service, strip_parent: true}

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    section: vcs
    priority: optional
    license: Apache-2.0
    maintainer: '{{ envOrDefault "DEBFULLNAME" "The seconder authors" }} <{{ envOrDefault "DEBEMAIL" "nobody@example.invalid" }}>'
    description: |-
      review gate for changes that coding agents write
      Holds each change until a reviewer who did not write it approves exactly
      that change, and calls a person only when the risk needs one.
    dependencies: ["git (>= 1:2.39)"]
    recommends: [ca-certificates]
    umask: 0o022
    contents:
      - {src: build/man/*, dst: /usr/share/man/man1/}
      - {src: build/completions/seconder.bash, dst: /usr/share/bash-completion/completions/seconder}
      - {src: build/completions/_seconder, dst: /usr/share/zsh/vendor-completions/_seconder}
      - {src: build/completions/seconder.fish, dst: /usr/share/fish/vendor_completions.d/seconder.fish}
      - {src: packaging/schema/*, dst: /usr/share/seconder/schema/}
      - {src: packaging/seconder.service, dst: /usr/lib/systemd/system/seconder.service}
      - {src: LICENSE, dst: /usr/share/doc/seconder/copyright}
      - {src: README.md, dst: /usr/share/doc/seconder/README.md}
      - {src: docs, dst: /usr/share/doc/seconder/docs, type: tree}

snapshot:
  version_template: "{{ incpatch .Version }}-snapshot.{{ .ShortCommit }}"
