{{- if eq .Values.mode "scaled" }}
{{- range $group, $_ := .Values.workers }}
{{- if . }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "loopwright.name" $ }}-worker-{{ $group }}
  labels: {{- include "loopwright.labels" $ | nindent 4 }}
spec:
  {{- if not (kindIs "invalid" .replicas) }}
  replicas: {{ .replicas }}
  {{- end }}
  {{- $args := list "worker" (print "--pools=" (join "," .pools)) }}
  {{- include "loopwright.pods" (dict "root" $ "component" (print "worker-" $group) "overrides" .pod "args" $args "api" false "runtime" (has "runtime" .pools)) | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}
