# goreleaser release --snapshot --clean builds all packages into dist/.
version: 2
project_name: profcov

before:
  hooks:
    - packaging/prepare

builds:
  - main: ./cmd/profcov
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/profcov/profcov/internal/version.released={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - README.md
      - CHANGELOG.md
      - LICENSE
      - NOTICE
      - docs
      - { src: packaging/out/THIRD-PARTY-LICENSES, strip_parent: true }
      - { src: packaging/out/completions/*, dst: completions }
      - { src: packaging/out/man/*, dst: man }

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: The profcov authors
    description: Coverage reports and PGO profiles from programs built by any LLVM release
    license: Apache-2.0
    section: devel
    contents:
      - { src: packaging/out/completions/profcov.bash, dst: /usr/share/bash-completion/completions/profcov }
      - { src: packaging/out/completions/profcov.zsh, dst: /usr/share/zsh/vendor-completions/_profcov }
      - { src: packaging/out/completions/profcov.fish, dst: /usr/share/fish/vendor_completions.d/profcov.fish }
      - { src: packaging/out/man/*, dst: /usr/share/man/man1 }
      - { src: README.md, dst: /usr/share/doc/profcov/README.md }
      - { src: CHANGELOG.md, dst: /usr/share/doc/profcov/CHANGELOG.md }
      - { src: docs/*, dst: /usr/share/doc/profcov/docs }
      - { src: LICENSE, dst: /usr/share/doc/profcov/copyright }
      - { src: NOTICE, dst: /usr/share/doc/profcov/NOTICE }
      - { src: packaging/out/THIRD-PARTY-LICENSES, dst: /usr/share/doc/profcov/THIRD-PARTY-LICENSES }

release:
  disable: true
