{{- range $name, $ports := include "loopwright.apiServices" . | fromYaml }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "loopwright.labels" $ | nindent 4 }}
spec:
  selector:
    {{- include "loopwright.selector" $ | nindent 4 }}
    app.kubernetes.io/component: api
  ports:
    {{- range $ports }}
    - {name: api-{{ . }}, port: {{ . }}, targetPort: api}
    {{- end }}
---
{{- end }}
# DCAE's client libraries have this name and these ports built in.
apiVersion: v1
kind: Service
metadata:
  name: config-binding-service
  labels: {{- include "loopwright.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "loopwright.selector" . | nindent 4 }}
    app.kubernetes.io/component: api
  ports:
    - {name: http, port: 10000, targetPort: binding}
    - {name: https, port: 10443, targetPort: binding-tls}
{{- $components := include "loopwright.componentsNamespace" . }}
{{- if ne $components .Release.Namespace }}
---
# Components look for that name in their own namespace.
apiVersion: v1
kind: Service
metadata:
  name: config-binding-service
  namespace: {{ quote $components }}
  labels: {{- include "loopwright.labels" . | nindent 4 }}
spec:
  type: ExternalName
  externalName: config-binding-service.{{ .Release.Namespace }}.svc.{{ .Values.clusterDomain }}
{{- end }}
