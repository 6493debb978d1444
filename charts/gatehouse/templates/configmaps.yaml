{{- $name := include "gatehouse.name" . -}}
apiVersion: v1
kind: ConfigMap
{{ include "gatehouse.metadata" (dict "root" . "name" $name) }}
data:
  gatehouse.yaml: |
    {{- include "gatehouse.config" . | nindent 4 }}

{{- $folders := dict "policies" .Values.policies }}
{{- range $plugin, $source := .Values.plugins }}
  {{- $_ := set $folders (print "plugin-" $plugin) $source.files }}
{{- end }}
{{- range $suffix, $files := $folders }}
{{- with $files }}
---
apiVersion: v1
kind: ConfigMap
{{ include "gatehouse.metadata" (dict "root" $ "name" (print $name "-" $suffix)) }}
data:
  {{- range $file, $text := . }}
  {{ quote $file }}: {{ quote $text }}
  {{- end }}
{{- end }}
{{- end }}
