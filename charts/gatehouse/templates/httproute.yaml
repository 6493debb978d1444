{{- if .Values.httpRoute.enabled }}
{{- $name := include "gatehouse.name" . }}
{{- /* A route's paths hold for all its hosts, so each host has its own. A rule takes 64 matches. */}}
{{- range $host, $paths := include "gatehouse.routes" . | fromJson }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
{{ include "gatehouse.metadata" (dict "root" $ "name" (print $name "-" $host) "annotations" $.Values.httpRoute.annotations) }}
spec:
  parentRefs:
    {{- toYaml $.Values.httpRoute.parentRefs | nindent 4 }}
  hostnames: [{{ quote $host }}]
  rules:
    {{- range keys $paths | sortAlpha | chunk 64 }}
    - matches:
        {{- range . }}
        - path: {type: {{ ternary "PathPrefix" "Exact" (get $paths .) }}, value: {{ quote . }}}
        {{- end }}
      backendRefs:
        - {name: {{ $name }}, port: 3100}
      {{- /* No deadline: a wait may last a day, and the gateway bounds every other call. */}}
      timeouts: {request: 0s}
    {{- end }}
{{- end }}
{{- end }}
