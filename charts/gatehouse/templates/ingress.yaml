{{- if .Values.ingress.enabled -}}
{{- $name := include "gatehouse.name" . -}}
apiVersion: networking.k8s.io/v1
kind: Ingress
{{ include "gatehouse.metadata" (dict "root" . "name" $name "annotations" .Values.ingress.annotations) }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tls }}
  tls:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  rules:
    {{- range $host, $paths := include "gatehouse.routes" . | fromJson }}
    - host: {{ quote $host }}
      http:
        paths:
          {{- range $path, $isPrefix := $paths }}
          - path: {{ quote $path }}
            pathType: {{ ternary "Prefix" "Exact" $isPrefix }}
            backend:
              service: {name: {{ $name }}, port: {name: http}}
          {{- end }}
    {{- end }}
{{- end }}
