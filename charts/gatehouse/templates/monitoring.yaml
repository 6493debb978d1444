{{- $name := include "gatehouse.name" . }}
{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "gatehouse.metadata" (dict "root" . "name" $name "labels" .Values.serviceMonitor.labels) }}
spec:
  selector:
    matchLabels:
      {{- include "gatehouse.selector" (list . "gateway") | nindent 6 }}
      gatehouse/listener: ops
  endpoints:
    - {port: ops, path: /metrics, interval: {{ quote .Values.serviceMonitor.interval }}}
{{- end }}

{{- if .Values.prometheusRule.enabled }}
{{- /* Each release's alerts see only its own replicas. The job is named after the Service. */}}
{{- $scope := printf `job="%s-ops", namespace="%s"` $name .Release.Namespace }}
{{- $group := first (.Files.Get "alerts.yaml" | replace `job="gatehouse"` $scope | fromYaml).groups }}
{{- $unknown := .Values.prometheusRule.without }}
{{- $rules := list }}
{{- range $group.rules }}
  {{- if has .alert $.Values.prometheusRule.without }}
    {{- $unknown = without $unknown .alert }}
  {{- else }}
    {{- $_ := set .labels "environment" $.Values.environment.name }}
    {{- $_ := set .labels "namespace" $.Release.Namespace }}
    {{- $rules = append $rules . }}
  {{- end }}
{{- end }}
{{- with $unknown }}{{ fail (printf "prometheusRule.without: there is no alert named %s." (first .)) }}{{ end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "gatehouse.metadata" (dict "root" . "name" $name "labels" .Values.prometheusRule.labels) }}
spec:
  groups:
    {{- list (set $group "rules" $rules) | toYaml | nindent 4 }}
{{- end }}

{{- if .Values.dashboards.enabled }}
{{- range $path, $_ := .Files.Glob "dashboards/*.json" }}
---
apiVersion: v1
kind: ConfigMap
{{ include "gatehouse.metadata" (dict "root" $ "name" (print $name "-dashboard-" (base $path | trimSuffix ".json")) "labels" $.Values.dashboards.labels "annotations" $.Values.dashboards.annotations) }}
data:
  gatehouse-{{ base $path }}: |
    {{- $.Files.Get $path | trim | nindent 4 }}
{{- end }}
{{- end }}
