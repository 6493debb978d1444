{{/*
A Deployment with what goes with it, from a dict: root, component, name, replicas
(nil under an autoscaler), most (replicas at the peak), database, resources, args,
env, ports, probePort, volumes (MOUNT_PATH: source) and annotations.
*/}}
{{- define "gatehouse.workload" -}}
{{- $values := .root.Values -}}
{{- $who := list .root .component -}}
{{- $metadata := pick . "root" "component" "name" -}}
{{- $sqlite := hasPrefix "sqlite:" .database -}}
{{- $volumes := merge (dict "/tmp" (dict "emptyDir" dict)) (.volumes | default dict) -}}
{{- if $sqlite -}}
  {{- $_ := set $volumes "/data" (dict "persistentVolumeClaim" (dict "claimName" .name)) -}}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
{{ include "gatehouse.metadata" $metadata }}
spec:
  {{- if not (kindIs "invalid" .replicas) }}
  replicas: {{ .replicas }}
  {{- end }}
  strategy:
    {{- if $sqlite }}
    type: Recreate
    {{- else }}
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
    {{- end }}
  selector:
    matchLabels:
      {{- include "gatehouse.selector" $who | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "gatehouse.labels" $who | fromYaml) $values.pod.labels | toYaml | nindent 8 }}
      {{- with merge (.annotations | default dict) $values.pod.annotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      {{- /* After the drain, calls get 35 s to finish; then the last records and spans are sent. */}}
      terminationGracePeriodSeconds: {{ add $values.drainSeconds 50 }}
      {{- range $key, $value := omit $values.pod "labels" "annotations" }}
      {{- with $value }}
      {{- dict $key . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- with $values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "gatehouse.selector" $who | nindent 14 }}
        {{- end }}
      containers:
        - name: {{ .component }}
          {{- with $values.image }}
          image: "{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.root.Chart.AppVersion }}{{ end }}"
          imagePullPolicy: {{ .pullPolicy }}
          {{- end }}
          command: [gatehouse]
          args: {{ toJson .args }}
          env:
            {{- toYaml .env | nindent 12 }}
          ports:
            {{- range $name, $port := .ports }}
            - {name: {{ $name }}, containerPort: {{ $port }}, protocol: TCP}
            {{- end }}
          {{- /* A start may wait ten minutes for another replica's migration. */}}
          startupProbe:
            httpGet: {path: /healthz, port: {{ .probePort }}}
            periodSeconds: 2
            failureThreshold: 300
          readinessProbe:
            httpGet: {path: /readyz, port: {{ .probePort }}}
            periodSeconds: 3
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: {{ .probePort }}}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            {{- toYaml .resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            {{- range $path, $_ := $volumes }}
            - name: {{ include "gatehouse.volumeName" $path }}
              mountPath: {{ $path }}
              readOnly: {{ hasPrefix "/etc/" $path }}
            {{- end }}
      volumes:
        {{- range $path, $source := $volumes }}
        - name: {{ include "gatehouse.volumeName" $path }}
          {{- toYaml $source | nindent 10 }}
        {{- end }}
{{- if gt (int .most) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "gatehouse.metadata" $metadata }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "gatehouse.selector" $who | nindent 6 }}
{{- end }}
{{- if $sqlite }}
---
apiVersion: v1
kind: PersistentVolumeClaim
{{ include "gatehouse.metadata" (merge (dict "annotations" (dict "helm.sh/resource-policy" "keep")) $metadata) }}
spec:
  accessModes: [ReadWriteOnce]
  {{- with $values.persistence.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ quote $values.persistence.size }}}
{{- end }}
{{- end -}}

{{- define "gatehouse.volumeName" -}}
{{- printf "%s-%s" (base . | replace "." "-" | trunc 50) (sha256sum . | trunc 6) -}}
{{- end -}}

{{/* A Service for one named port, from (dict "root" "component" "name" "port" "number" "type" "labels" "annotations"). */}}
{{- define "gatehouse.service" -}}
apiVersion: v1
kind: Service
{{ include "gatehouse.metadata" . }}
spec:
  type: {{ .type | default "ClusterIP" }}
  {{- if has .type (list "LoadBalancer" "NodePort") }}
  {{- /* The address limit needs the caller's address, not a node's. */}}
  externalTrafficPolicy: Local
  {{- end }}
  selector:
    {{- include "gatehouse.selector" (list .root (.component | default "gateway")) | nindent 4 }}
  ports:
    - {name: {{ .port }}, port: {{ .number }}, targetPort: {{ .port }}, protocol: TCP, appProtocol: http}
{{- end -}}

{{/* A variable that holds a key of the Secret, from (list ROOT VARIABLE KEY). */}}
{{- define "gatehouse.fromSecret" -}}
name: {{ index . 1 | quote }}
valueFrom:
  secretKeyRef: {name: {{ (first .).Values.existingSecret | quote }}, key: {{ last . | quote }}}
{{- end -}}
