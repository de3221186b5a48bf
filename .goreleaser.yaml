version: 2
project_name: loopwright

builds:
  - &static
    id: full
    main: ./cmd/loopwright
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/loopwright/loopwright/internal/version.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    goos: [linux]
    goarch: [amd64, arm64]
  - <<: *static
    id: noembedded
    tags: [noembedded]

archives:
  - id: full
    ids: [full]
    name_template: "loopwright_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
  - id: noembedded
    ids: [noembedded]
    name_template: "loopwright-noembedded_{{ .Version }}_{{ .Os }}_{{ .Arch }}"

checksum:
  name_template: checksums.txt

release:
  draft: true
