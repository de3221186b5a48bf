{{/* Short enough to be followed by "-worker-" and a group. */}}
{{- define "loopwright.name" -}}
{{- ternary .Release.Name (print .Release.Name "-loopwright") (contains "loopwright" .Release.Name) | trunc 35 | trimSuffix "-" -}}
{{- end }}

{{- define "loopwright.selector" -}}
app.kubernetes.io/name: loopwright
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "loopwright.labels" -}}
{{ include "loopwright.selector" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "loopwright.componentsNamespace" -}}
{{- .Values.components.namespace | default .Release.Namespace -}}
{{- end }}

{{/* The Services that lead to the API, with their ports. */}}
{{- define "loopwright.apiServices" -}}
{{ include "loopwright.name" . }}: [8080]
{{- if .Values.dcaeServices }}
deployment-handler: [8443]
inventory: [8080]
policy-handler: [80, 25577]
{{- end }}
{{- end }}
