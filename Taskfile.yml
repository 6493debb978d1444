version: "3"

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

  lint:
    desc: Lint and vet all code
    cmds:
      - golangci-lint run ./...
      - go vet ./...

  bench:
    desc: Measure calls against the baseline and nginx; after --, name more suites (scale, stress, endure)
    cmds: ["go run ./bench {{.CLI_ARGS}}"]

  ci:
    desc: Install what is missing and run every check, as CI does
    cmds: [bash .ci/run]
