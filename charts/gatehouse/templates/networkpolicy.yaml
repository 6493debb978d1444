{{- if .Values.networkPolicy.enabled -}}
{{- $name := include "gatehouse.name" . -}}
{{- $peers := .Values.networkPolicy -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "gatehouse.metadata" (dict "root" . "name" $name) }}
spec:
  podSelector:
    matchLabels:
      {{- include "gatehouse.selector" (list . "gateway") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 3100, protocol: TCP}]
      {{- with $peers.public }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    - ports: [{port: 9100, protocol: TCP}]
      from:
        - podSelector:
            matchLabels:
              {{- omit (include "gatehouse.selector" (list . "gateway") | fromYaml) "app.kubernetes.io/component" | toYaml | nindent 14 }}
        {{- with $peers.ops }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    {{- /* A rule with no peers would admit everyone. */}}
    {{- with $peers.admin }}
    - ports: [{port: 9200, protocol: TCP}]
      from:
        {{- toYaml . | nindent 8 }}
    {{- end }}
{{- range $product, $service := .Values.services }}
{{- if $service.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "gatehouse.metadata" (dict "root" $ "component" $product "name" (print $name "-" $product)) }}
spec:
  podSelector:
    matchLabels:
      {{- include "gatehouse.selector" (list $ $product) | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8080, protocol: TCP}]
      from:
        - podSelector:
            matchLabels:
              {{- include "gatehouse.selector" (list $ "gateway") | nindent 14 }}
{{- end }}
{{- end }}
{{- end }}
