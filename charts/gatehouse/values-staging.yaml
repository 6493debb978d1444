# Set for your cluster: image.repository, trusted_proxies, auth_url, and the
# ingress controller's class, namespace and certificates.
config:
  redis: ${GATEHOUSE_REDIS}
  trusted_proxies: [10.0.0.0/8] # where the ingress controller's connections come from

environment:
  name: staging
  # The products' own apps live on their origins, so /oauth and /console go elsewhere.
  auth_url: https://gatehouse.staging.example.com
  # Each product's REST prefix is routed to Gatehouse too, so that one key works over
  # MCP and REST. If the product's app answers that prefix itself, add "rest: false".
  products:
    steerd:
      url: https://app.staging.steerd.io/api/public/v1/mcp
    stuckbot:
      url: https://staging.stuckbot.com/mcp

replicas: 2

services:
  steerd: {enabled: true, replicas: 1}
  stuckbot: {enabled: true, replicas: 1, mail: "${STUCKBOT_MAIL}"}

ingress:
  enabled: true
  className: nginx
  tls:
    - {secretName: steerd-tls, hosts: [app.staging.steerd.io]}
    - {secretName: stuckbot-tls, hosts: [staging.stuckbot.com]}
    - {secretName: gatehouse-tls, hosts: [gatehouse.staging.example.com]}

networkPolicy:
  public:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ingress-nginx}}

serviceMonitor: {enabled: true}
prometheusRule: {enabled: true}
dashboards: {enabled: true}
