{{- $name := include "gatehouse.name" . -}}
{{- $config := include "gatehouse.config" . | fromYaml -}}

{{- $env := list (dict "name" "GATEHOUSE_CONFIG" "value" "/etc/gatehouse/config/gatehouse.yaml") -}}
{{- range include "gatehouse.secretKeys" . | fromJsonArray -}}
  {{- $env = append $env (include "gatehouse.fromSecret" (list $ . .) | fromYaml) -}}
{{- end -}}

{{- /* Whole folders, never subPath: only those follow a changed ConfigMap or Secret. */ -}}
{{- $volumes := dict "/etc/gatehouse/config" (dict "configMap" (dict "name" $name)) -}}
{{- range $plugin, $source := .Values.plugins -}}
  {{- $_ := set $volumes (print "/etc/gatehouse/plugins/" $plugin) ($source.volume | default (dict "configMap" (dict "name" (print $name "-plugin-" $plugin)))) -}}
{{- end -}}
{{- if .Values.policies -}}
  {{- $_ := set $volumes "/etc/gatehouse/policies" (dict "configMap" (dict "name" (print $name "-policies"))) -}}
{{- end -}}
{{- range .Values.mountedSecrets -}}
  {{- $_ := set $volumes (print "/etc/gatehouse/secrets/" .) (dict "secret" (dict "secretName" .)) -}}
{{- end -}}

{{- $ports := dict "http" 3100 "ops" 9100 -}}
{{- if $config.admin_listen }}{{ $_ := set $ports "admin" 9200 }}{{ end -}}

{{- /*
What the gateway reloads by itself restarts nothing. secrets does, so that each
phase of a rotation has an end that `helm upgrade --wait` can see.
*/ -}}
{{- $readAtStart := omit $config "environments" "trusted_proxies" "unlimited_addresses" -}}
{{- $scaling := .Values.autoscaling -}}

{{ include "gatehouse.workload" (dict
  "root" . "component" "gateway" "name" $name "args" (list "serve") "database" $config.database
  "replicas" (ternary nil .Values.replicas $scaling.enabled) "most" (ternary $scaling.maxReplicas .Values.replicas $scaling.enabled)
  "env" (concat $env .Values.env) "ports" $ports "probePort" "ops" "volumes" $volumes "resources" .Values.resources
  "annotations" (dict "checksum/read-at-start" (toJson $readAtStart | sha256sum))) }}
---
{{ include "gatehouse.service" (dict "root" . "name" $name "port" "http" "number" 3100 "type" .Values.service.type "annotations" .Values.service.annotations) }}
{{- range $port, $number := omit $ports "http" }}
---
{{ include "gatehouse.service" (dict "root" $ "name" (print $name "-" $port) "port" $port "number" $number "labels" (dict "gatehouse/listener" $port)) }}
{{- end }}
{{- if $scaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
{{ include "gatehouse.metadata" (dict "root" . "name" $name) }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ $name }}}
  minReplicas: {{ $scaling.minReplicas }}
  maxReplicas: {{ $scaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ $scaling.cpuPercent }}}
{{- end }}
