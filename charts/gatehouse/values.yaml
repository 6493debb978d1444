# README.md describes every value. Start from values-local.yaml,
# values-staging.yaml or values-production.yaml.

image:
  repository: gatehouse
  tag: "" # default: the chart's appVersion
  digest: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Each ${NAME} in config, environment and services is the key NAME of this
# Secret. The chart neither creates nor reads it.
existingSecret: gatehouse

# The top-level keys of gatehouse.yaml.
config:
  secrets: ["${GATEHOUSE_SECRET}"]
  database: ${GATEHOUSE_DATABASE} # PostgreSQL; or sqlite:/data/gatehouse.db

# The release's one environment: its name, and its keys of gatehouse.yaml.
environment:
  name: ""
  products: {}

plugins: {} # NAME: {files: {plugin.yaml: ..., openapi.yaml: ...}}
policies: {} # FILE.csv: ...; these replace the shipped rules
mountedSecrets: [] # each appears as /etc/gatehouse/secrets/NAME/, for backend.tls
env: [] # more variables for the gateway, such as OTEL_EXPORTER_OTLP_ENDPOINT

replicas: 1
autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 10
  cpuPercent: 70
resources:
  requests: {cpu: 250m, memory: 256Mi}
  limits: {memory: 1Gi}

# The built-in product backends. Each needs a database of its own.
services:
  steerd:
    enabled: false
    replicas: 1
    database: ${STEERD_DATABASE} # or sqlite:/data/steerd.db
    databasePool: 10
    resources:
      requests: {cpu: 100m, memory: 128Mi}
      limits: {memory: 512Mi}
  stuckbot:
    enabled: false
    replicas: 1
    database: ${STUCKBOT_DATABASE} # or sqlite:/data/stuckbot.db
    databasePool: 10
    mail: "" # ${STUCKBOT_MAIL}, to send escalations
    resources:
      requests: {cpu: 100m, memory: 128Mi}
      limits: {memory: 512Mi}

# These hold for the gateway and the services.
drainSeconds: 10
persistence: # of each workload on SQLite
  size: 5Gi
  storageClass: ""
pod:
  labels: {}
  annotations: {}
  serviceAccountName: ""
  priorityClassName: ""
  nodeSelector: {}
  tolerations: []
  affinity: {}
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    fsGroup: 65532
    fsGroupChangePolicy: OnRootMismatch # otherwise each start opens SQLite's files to the group
    seccompProfile: {type: RuntimeDefault}

service: # the public one
  type: ClusterIP
  annotations: {}

ingress:
  enabled: false
  className: ""
  tls: []
  annotations:
    # A waiting call sends a space every few seconds, which must not sit in a buffer.
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"
    # Above the gateway's own limits, so that its refusals are the ones callers see.
    nginx.ingress.kubernetes.io/proxy-body-size: 12m

httpRoute:
  enabled: false
  parentRefs: []
  annotations: {}

# Each list holds NetworkPolicy peers.
networkPolicy:
  enabled: true
  public: [] # empty: anyone
  ops: # Prometheus, and backends elsewhere that fetch /jwks; empty: only this release
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}
  admin: [] # empty: nobody

serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

prometheusRule:
  enabled: false
  labels: {}
  without: [] # names of alerts to leave out

dashboards:
  enabled: false
  labels: {grafana_dashboard: "1"}
  annotations: {}
