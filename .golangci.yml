version: "2"

run:
  build-tags: [integration, corpus, clients, release]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - usetesting
  settings:
    modernize:
      disable: [stringsbuilder] # += reads better for a few short strings
    # Imports run one way; docs/architecture.md has the picture. Tests may reach further.
    depguard:
      rules:
        core-names-no-product:
          files: ["**/internal/**", "!$test", "!**/gatewaytest/**"]
          deny:
            - {pkg: github.com/gatehouse-mcp/gatehouse/plugins, desc: only main lists the plugins}
            - {pkg: github.com/gatehouse-mcp/gatehouse/services, desc: only main lists the services}
        plugins-only-declare:
          files: ["**/plugins/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/gatehouse-mcp/gatehouse/internal/plugin
            - github.com/gatehouse-mcp/gatehouse/internal/openapi
            - github.com/gatehouse-mcp/gatehouse/internal/fault
          deny:
            - {pkg: github.com/gatehouse-mcp/gatehouse/, desc: a plugin imports only plugin and openapi and fault}
        services-know-no-gateway:
          files: ["**/services/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/gatehouse-mcp/gatehouse/internal/identity
            - github.com/gatehouse-mcp/gatehouse/internal/store
            - github.com/gatehouse-mcp/gatehouse/internal/testbed
          deny:
            - {pkg: github.com/gatehouse-mcp/gatehouse/internal, desc: a service imports nothing of the pipeline}
            - {pkg: github.com/gatehouse-mcp/gatehouse/plugins, desc: a service knows nothing of MCP}
        gateway-knows-no-door:
          files: ["**/internal/gateway/*.go", "!$test"]
          deny:
            - {pkg: github.com/gatehouse-mcp/gatehouse/internal/mcp, desc: doors import the gateway}
            - {pkg: github.com/gatehouse-mcp/gatehouse/internal/rest, desc: doors import the gateway}
            - {pkg: github.com/gatehouse-mcp/gatehouse/internal/server, desc: the server imports the gateway}
            - {pkg: github.com/gatehouse-mcp/gatehouse/internal/cli, desc: the commands import the gateway}
        stages-know-no-pipeline:
          files:
            - "**/internal/{realm,policy,limit,backend,audit,replay,inbound,telemetry,config,openapi,plugin,store,identity}/*.go"
            - "!$test"
          deny:
            - {pkg: github.com/gatehouse-mcp/gatehouse/internal/gateway, desc: the gateway imports its stages}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/gatehouse-mcp/gatehouse]
