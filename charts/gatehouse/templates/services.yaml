{{- $gateway := include "gatehouse.name" . -}}
{{- $environment := .Values.environment.name -}}
{{- range $product, $service := .Values.services }}
{{- if not $service.enabled }}{{ continue }}{{ end }}
{{- $name := print $gateway "-" $product }}
{{- $env := list }}
{{- range $variable, $value := dict "GATEHOUSE_SERVICE_DATABASE" $service.database "GATEHOUSE_SERVICE_MAIL" ($service.mail | default "") }}
  {{- if hasPrefix "${" $value }}
    {{- $env = append $env (include "gatehouse.fromSecret" (list $ $variable (trimAll "${}" $value)) | fromYaml) }}
  {{- else if $value }}
    {{- $env = append $env (dict "name" $variable "value" $value) }}
  {{- end }}
{{- end }}
{{- $args := list "service" $product "--listen=0.0.0.0:8080" (print "--env=" $environment)
  (printf "--jwks=http://%s-ops.%s.svc:9100/jwks/%s" $gateway $.Release.Namespace $environment)
  (printf "--database-pool=%d" (int $service.databasePool)) (printf "--drain-delay=%ds" (int $.Values.drainSeconds)) }}
---
{{ include "gatehouse.workload" (dict
  "root" $ "component" $product "name" $name "args" $args "database" $service.database
  "replicas" $service.replicas "most" $service.replicas
  "env" $env "ports" (dict "http" 8080) "probePort" "http" "resources" $service.resources) }}
---
{{ include "gatehouse.service" (dict "root" $ "component" $product "name" $name "port" "http" "number" 8080) }}
{{- end }}
