{{- /* Values that fit the schema one by one, and would go wrong together. */ -}}
{{- $v := .Values -}}
{{- if or (not $v.environment.name) (not $v.environment.products) -}}
  {{- fail "Set environment.name and environment.products, or pass one of the chart's values files, such as -f values-local.yaml." -}}
{{- end -}}

{{- if gt (int (ternary $v.autoscaling.maxReplicas $v.replicas $v.autoscaling.enabled)) 1 -}}
  {{- if hasPrefix "sqlite:" $v.config.database -}}
    {{- fail "Several replicas cannot share SQLite. Set config.database to ${GATEHOUSE_DATABASE}, a PostgreSQL URL, or run one replica." -}}
  {{- else if not $v.config.redis -}}
    {{- fail "Without Redis, each replica would admit the whole of every rate limit. Set config.redis to ${GATEHOUSE_REDIS}, or run one replica." -}}
  {{- end -}}
{{- end -}}
{{- if and $v.autoscaling.enabled (gt (int $v.autoscaling.minReplicas) (int $v.autoscaling.maxReplicas)) -}}
  {{- fail "autoscaling.minReplicas is above autoscaling.maxReplicas." -}}
{{- end -}}

{{- if and (or $v.ingress.enabled $v.httpRoute.enabled) (not $v.config.trusted_proxies) -}}
  {{- fail "Behind an Ingress or HTTPRoute, all callers would share the proxy's address and its limit. Set config.trusted_proxies to the range that the proxy connects from." -}}
{{- end -}}
{{- if and $v.httpRoute.enabled (not $v.httpRoute.parentRefs) -}}
  {{- fail "Set httpRoute.parentRefs to the Gateway that the routes attach to." -}}
{{- end -}}
{{- if and $v.serviceMonitor.enabled $v.networkPolicy.enabled (not $v.networkPolicy.ops) -}}
  {{- fail "The NetworkPolicy would keep Prometheus out. Name it in networkPolicy.ops." -}}
{{- end -}}
{{- if and $v.prometheusRule.enabled (not $v.serviceMonitor.enabled) -}}
  {{- fail "The alerts read the job that the ServiceMonitor creates. Set serviceMonitor.enabled, or load alerts.yaml into Prometheus yourself." -}}
{{- end -}}

{{- $databases := dict $v.config.database "the gateway" -}}
{{- range $name, $service := $v.services -}}
  {{- if not $service.enabled }}{{ continue }}{{ end -}}
  {{- if hasPrefix "sqlite:" $service.database -}}
    {{- if gt (int $service.replicas) 1 -}}
      {{- fail (printf "Several replicas cannot share SQLite. Give services.%s.database a PostgreSQL URL from the Secret, or run one replica." $name) -}}
    {{- end -}}
  {{- else if hasKey $databases $service.database -}}
    {{- fail (printf "services.%s needs a database of its own, not that of %s." $name (get $databases $service.database)) -}}
  {{- end -}}
  {{- $_ := set $databases $service.database $name -}}
{{- end -}}

{{- range $name, $product := $v.environment.products -}}
  {{- if not (or (hasKey $v.services $name) (hasKey $v.plugins $name)) -}}
    {{- fail (printf "environment.products.%s has no plugin. Add its folder as plugins.%s." $name $name) -}}
  {{- else if not (or (dig "backend" "url" "" $product) (dig $name "enabled" false $v.services)) -}}
    {{- fail (printf "Set environment.products.%s.backend.url%s." $name (ternary (printf ", or services.%s.enabled" $name) "" (hasKey $v.services $name))) -}}
  {{- end -}}
{{- end -}}
{{- range $name, $plugin := $v.plugins -}}
  {{- with (dig "files" "plugin.yaml" "" $plugin | fromYaml).Error -}}
    {{- fail (printf "The plugin.yaml of plugins.%s is not valid: %s" $name .) -}}
  {{- end -}}
{{- end -}}
