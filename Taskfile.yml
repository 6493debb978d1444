version: "3"

vars:
  CHART_VERSION: {sh: "sed -n 's/^appVersion: //p' charts/gatehouse/Chart.yaml"}
  RELEASE: '{{.VERSION | default .CHART_VERSION | trimPrefix "v"}}'

tasks:
  default:
    cmds: [task --list]
    silent: true

  dev:
    desc: Run the gateway and both products, with sample data
    cmds: ["go run ./cmd/gatehouse dev {{.CLI_ARGS}}"]

  test:
    desc: Run the tests that need only Go
    cmds: [go test ./...]

  test:integration:
    desc: Run the same tests on PostgreSQL, and those that need other programs (.ci/run installs them)
    cmds: [go test -tags integration ./...]

  test:clients:
    desc: Connect real MCP clients to both products, offline (Linux, Node 22 or later)
    cmds:
      - npm ci --prefix test/clients --no-audit --no-fund --loglevel=error
      - go test -tags clients -count 1 -timeout 20m ./test/clients {{.CLI_ARGS}}

  test:release:
    desc: Run `gatehouse dev` in an empty folder, from the archive that `task release` built and from `go install`
    cmds: [go test -tags release -count 1 -timeout 20m ./test/release]

  stored:
    desc: Rewrite this version's sample databases in test/stored (never those of a released one); needs sqlite3 and PostgreSQL
    cmds:
      - go test ./test/stored -update {{.RELEASE}}
      - go test -tags integration ./test/stored -update {{.RELEASE}}

  lint:
    desc: Lint and vet all code
    cmds:
      - golangci-lint run ./...
      - go vet ./...

  bench:
    desc: Measure calls against the baseline and nginx; after --, name more suites (scale, neighbours, waits, endure)
    cmds: ["go run ./bench {{.CLI_ARGS}}"]

  release:
    desc: Build the archives, the chart and their checksums in dist/ (VERSION=1.2.3; the default is the chart's)
    cmds:
      - rm -rf dist
      - for: [linux/amd64, linux/arm64, darwin/amd64, darwin/arm64, windows/amd64]
        task: archive
        vars: {TARGET_OS: "{{dir .ITEM}}", TARGET_ARCH: "{{base .ITEM}}"}
      - helm package charts/gatehouse --version {{.RELEASE}} --app-version {{.RELEASE}} --destination dist
      - cd dist && shasum -a 256 gatehouse* > checksums.txt

  archive:
    internal: true
    vars:
      NAME: gatehouse_{{.RELEASE}}_{{.TARGET_OS}}_{{.TARGET_ARCH}}
    cmds:
      - >-
        CGO_ENABLED=0 GOOS={{.TARGET_OS}} GOARCH={{.TARGET_ARCH}} go build -trimpath -o dist/{{.NAME}}/
        -ldflags "-s -w -X github.com/gatehouse-mcp/gatehouse/internal/cli.release={{.RELEASE}}" ./cmd/gatehouse
      - git ls-files -z 'README*' 'LICENSE*' CHANGELOG.md | xargs -0 -I FILE cp FILE dist/{{.NAME}}
      - cd dist/{{.NAME}} && {{if eq .TARGET_OS "windows"}}zip -q ../{{.NAME}}.zip{{else}}tar -czf ../{{.NAME}}.tar.gz{{end}} *
      - rm -r dist/{{.NAME}}

  ci:
    desc: Install what is missing and run every check, as CI does
    cmds: [bash .ci/run]
