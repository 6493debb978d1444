{{/* gatehouse.yaml */}}
{{- define "gatehouse.config" -}}
{{- $config := deepCopy .Values.config -}}
{{- $environment := omit (deepCopy .Values.environment) "name" -}}
{{- range $name, $product := $environment.products -}}
  {{- if and (dig $name "enabled" false $.Values.services) (not (dig "backend" "url" "" $product)) -}}
    {{- $url := printf "http://%s-%s.%s.svc:8080" (include "gatehouse.name" $) $name $.Release.Namespace -}}
    {{- $_ := set $product "backend" (set ($product.backend | default dict) "url" $url) -}}
  {{- end -}}
  {{- /* Helm reads a bare off as false. */ -}}
  {{- if kindIs "bool" $product.limits -}}
    {{- $_ := set $product "limits" "off" -}}
  {{- else if kindIs "map" $product.limits -}}
    {{- range $limit, $rate := $product.limits -}}
      {{- if kindIs "bool" $rate }}{{ $_ := set $product.limits $limit "off" }}{{ end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- $_ := set $config "environments" (dict .Values.environment.name $environment) -}}
{{- $_ := set $config "listen" "0.0.0.0:3100" -}}
{{- $_ := set $config "ops_listen" "0.0.0.0:9100" -}}
{{- $_ := set $config "drain_delay" (printf "%ds" (int .Values.drainSeconds)) -}}
{{- if $environment.admin_tokens -}}
  {{- $_ := set $config "admin_listen" "0.0.0.0:9200" -}}
{{- end -}}
{{- range $name, $_ := .Values.plugins -}}
  {{- $_ := set $config "plugins" (append ($config.plugins | default list) (printf "/etc/gatehouse/plugins/%s" $name)) -}}
{{- end -}}
{{- if .Values.policies -}}
  {{- $_ := set $config "policies" "/etc/gatehouse/policies" -}}
{{- end -}}
{{- toYaml $config -}}
{{- end -}}

{{/* The NAME of each ${NAME} in a text, as a JSON list. "$${" is plain text. */}}
{{- define "gatehouse.references" -}}
{{- $names := list -}}
{{- range regexFindAll `\$?\$\{[^}]*\}` . -1 -}}
  {{- if not (hasPrefix "$$" .) -}}
    {{- $names = append $names (trimAll "${}" .) -}}
  {{- end -}}
{{- end -}}
{{- $names | uniq | sortAlpha | toJson -}}
{{- end -}}

{{/* The keys of the Secret that the gateway reads, as a JSON list. */}}
{{- define "gatehouse.secretKeys" -}}
{{- $keys := include "gatehouse.references" (include "gatehouse.config" .) | fromJsonArray -}}
{{- range .Values.env -}}
  {{- $keys = without $keys .name -}}
{{- end -}}
{{- toJson $keys -}}
{{- end -}}

{{/*
What `gatehouse routes` prints, as JSON: {HOST: {PATH: IS_PREFIX}}: routes.yaml, filled in
for each product. Nothing else is claimed, since a product's own app may answer the rest
of its origin.
*/}}
{{- define "gatehouse.routes" -}}
{{- $table := .Files.Get "routes.yaml" | fromYaml -}}
{{- $restPaths := $table.restPaths -}}
{{- range $name, $plugin := .Values.plugins -}}
  {{- $_ := set $restPaths $name $plugin.restPath -}}
  {{- range $key, $paths := dig "files" "plugin.yaml" "" $plugin | fromYaml -}}
    {{- if eq (lower $key) "paths" -}}
      {{- range $protocol, $path := $paths -}}
        {{- if eq (lower $protocol) "rest" }}{{ $_ := set $restPaths $name $path }}{{ end -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- $hosts := dict -}}
{{- range $name, $product := .Values.environment.products -}}
  {{- $url := urlParse $product.url -}}
  {{- $authURL := urlParse ($product.auth_url | default $.Values.environment.auth_url | default $product.url) -}}
  {{- $origins := dict "url" $url "auth_url" $authURL -}}
  {{- range $route := $table.routes -}}
    {{- $path := replace "{mcp}" (regexReplaceAll "/+$" $url.path "") $route.path | default "/" -}}
    {{- if contains "{rest}" $route.path -}}
      {{- if not (and (get $restPaths $name) (dig "rest" true $product)) }}{{ continue }}{{ end -}}
      {{- $path = replace "{rest}" (get $restPaths $name) $route.path -}}
    {{- end -}}
    {{- $host := lower (get $origins $route.origin).hostname -}}
    {{- $paths := get $hosts $host | default dict -}}
    {{- $_ := set $hosts $host (set $paths $path (or (get $paths $path) $route.prefix)) -}}
  {{- end -}}
{{- end -}}
{{- toJson $hosts -}}
{{- end -}}
