# On top of values-staging.yaml: every feature that the shipped values leave off.
config:
  retention: {audit: 90d, usage: 0}
  unlimited_addresses: [192.0.2.0/24]

environment:
  admin_tokens: {provisioning: "${ADMIN_TOKEN}"}
  sign_in: {login_url: "https://app.example.com/login", login_secret: "${LOGIN_SECRET}"}
  oauth: {refresh_grace: 30s, client_metadata_documents: false}
  products:
    notes:
      url: https://MCP.example.com:8443/notes/mcp/
      auth_url: https://mcp.example.com:8443
      teams: [ops]
      limits: off
      backend:
        url: ${NOTES_URL}
        auth: shared
        headers: {Authorization: "Bearer ${NOTES_TOKEN}", X-Plain: "$${NOT_A_KEY}"}
        tls: {ca: /etc/gatehouse/secrets/notes.tls/ca.crt}
    steerd:
      limits: {address: off, credential: 1200/m}
    stuckbot:
      rest: false
      existing_keys: true

plugins:
  notes:
    files:
      plugin.yaml: |
        name: notes
        key_prefixes: {key: note}
        Paths: {REST: /notes/api}
        scopes:
          notes:read: {description: Read notes}
        operations:
          list_notes: {route: GET /notes/api/notes, scopes: "notes:read"}

policies:
  platform.csv: |
    p, *, *, *, *, read, *, allow

mountedSecrets: [notes.tls]
env: [{name: OTEL_SERVICE_NAME, value: gatehouse-staging}]

httpRoute:
  enabled: true
  parentRefs: [{name: public, namespace: gateways}]

networkPolicy:
  admin: [{podSelector: {matchLabels: {app: provisioning}}}]

prometheusRule:
  labels: {release: prometheus}
  without: [GatehouseTeamRateLimited]

image: {pullSecrets: [registry]}
pod:
  labels: {team: platform}
  annotations: {example.com/owner: platform}
  nodeSelector: {kubernetes.io/os: linux}
  tolerations: [{key: dedicated, operator: Exists}]
