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
    - lll
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - usetesting
  settings:
    lll:
      line-length: 140
      tab-width: 4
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
            - github.com/gatehouse-mcp/gatehouse/sdk
          deny:
            - {pkg: github.com/gatehouse-mcp/gatehouse, desc: a plugin uses only the public API}
        sdk-stands-alone:
          files: ["**/sdk/*.go", "!$test"]
          deny:
            - {pkg: github.com/gatehouse-mcp/gatehouse, desc: a backend that checks tokens links nothing of the gateway}
        services-know-no-gateway:
          files: ["**/services/**", "!$test", "!**/chassistest/**"]
          list-mode: lax
          allow:
            - github.com/gatehouse-mcp/gatehouse/internal/fingerprint
            - github.com/gatehouse-mcp/gatehouse/internal/service
            - github.com/gatehouse-mcp/gatehouse/internal/store
          deny:
            - {pkg: github.com/gatehouse-mcp/gatehouse/internal, desc: a service imports nothing of the pipeline}
            - {pkg: github.com/gatehouse-mcp/gatehouse/plugins, desc: a service knows nothing of MCP}
        gateway-knows-no-http:
          files: ["**/internal/{gateway,transform}/*.go", "**/internal/backend/*.go", "!$test"]
          deny:
            - {pkg: github.com/gofiber, desc: the pipeline knows nothing of HTTP}
            - {pkg: github.com/valyala/fasthttp, desc: the pipeline knows nothing of HTTP}
            - {pkg: github.com/gatehouse-mcp/gatehouse/internal/backend/httpapi, desc: only the server names the kinds of backend}
            - {pkg: github.com/gatehouse-mcp/gatehouse/internal/edge, desc: the edge imports the gateway}
            - {pkg: github.com/gatehouse-mcp/gatehouse/internal/mcp, desc: doors import the gateway}
            - {pkg: github.com/gatehouse-mcp/gatehouse/internal/rest, desc: doors import the gateway}
            - {pkg: github.com/gatehouse-mcp/gatehouse/internal/server, desc: the server imports the gateway}
            - {pkg: github.com/gatehouse-mcp/gatehouse/internal/cli, desc: the commands import the gateway}
        stages-know-no-pipeline:
          files:
            - "**/internal/{caller,realm,session,grant,policy,limit,audit,idempotency,transform,inbound,telemetry}/*.go"
            - "**/internal/{config,manifest,openapi,plugin,store,identity}/*.go"
            - "**/internal/backend/**"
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
