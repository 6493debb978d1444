# A cluster on your own machine, reached by `kubectl port-forward`. It needs no
# PostgreSQL, Redis or ingress controller.
config:
  database: sqlite:/data/gatehouse.db

environment:
  name: local
  products:
    steerd:
      url: http://localhost:3100/api/public/v1/mcp
    stuckbot:
      url: http://localhost:3100/mcp

services:
  steerd: {enabled: true, database: "sqlite:/data/steerd.db"}
  stuckbot: {enabled: true, database: "sqlite:/data/stuckbot.db"}

drainSeconds: 1
persistence: {size: 1Gi}
resources:
  requests: {cpu: 50m, memory: 128Mi}
