{{/* The gateway's name. It leaves room for the longest suffix. */}}
{{- define "gatehouse.name" -}}
{{- $name := ternary .Release.Name (printf "%s-gatehouse" .Release.Name) (contains "gatehouse" .Release.Name) | replace "." "-" -}}
{{- if gt (len $name) 50 -}}
{{- $name = printf "%s-%s-gatehouse" (trunc 32 $name) (sha256sum $name | trunc 7) -}}
{{- end -}}
{{- $name -}}
{{- end -}}

{{/* Both take (list ROOT COMPONENT). */}}
{{- define "gatehouse.selector" -}}
app.kubernetes.io/name: gatehouse
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end -}}

{{- define "gatehouse.labels" -}}
{{ include "gatehouse.selector" . }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end -}}

{{/* An object's metadata, from (dict "root" "component" "name" "labels" "annotations"). */}}
{{- define "gatehouse.metadata" -}}
metadata:
  name: {{ .name }}
  namespace: {{ .root.Release.Namespace | quote }}
  labels:
    {{- merge (include "gatehouse.labels" (list .root (.component | default "gateway")) | fromYaml) (.labels | default dict) | toYaml | nindent 4 }}
  {{- with .annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end -}}
