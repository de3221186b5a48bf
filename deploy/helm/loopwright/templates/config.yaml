apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "loopwright.name" . }}
  labels: {{- include "loopwright.labels" . | nindent 4 }}
data:
  loopwright.yaml: |
    {{- include "loopwright.config" . | nindent 4 }}
