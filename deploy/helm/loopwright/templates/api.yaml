{{- $embedded := eq .Values.mode "embedded" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "loopwright.name" . }}-api
  labels: {{- include "loopwright.labels" . | nindent 4 }}
spec:
  {{- if $embedded }}
  # One server at a time can use a data directory.
  replicas: 1
  strategy: {type: Recreate}
  {{- else if hasKey .Values.api "replicas" }}
  replicas: {{ .Values.api.replicas }}
  {{- end }}
  {{- $args := ternary (list "serve") (list "serve" "--pools=none") $embedded }}
  {{- include "loopwright.pods" (dict "root" . "component" "api" "overrides" .Values.api.pod "args" $args "api" true "runtime" $embedded) | nindent 2 }}
{{- if not $embedded }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "loopwright.name" . }}-api
  labels: {{- include "loopwright.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "loopwright.selector" . | nindent 6 }}
      app.kubernetes.io/component: api
{{- else if not .Values.persistence.existingClaim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "loopwright.name" . }}
  labels: {{- include "loopwright.labels" . | nindent 4 }}
  # It has the only record of what was installed.
  annotations: {helm.sh/resource-policy: keep}
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.persistence.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources: {requests: {storage: {{ quote .Values.persistence.size }}}}
{{- end }}
