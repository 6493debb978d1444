apiVersion: v2
name: gatehouse
description: Governed MCP endpoints for a company's product backends. One release serves one environment.
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.27.0-0"
home: https://github.com/gatehouse-mcp/gatehouse
keywords: [mcp, gateway]
