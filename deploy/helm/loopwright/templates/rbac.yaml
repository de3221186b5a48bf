{{- $name := include "loopwright.name" . -}}
{{- $components := include "loopwright.componentsNamespace" . -}}
# For pods that have no business with Kubernetes. Nothing is bound to it.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  labels: {{- include "loopwright.labels" . | nindent 4 }}
automountServiceAccountToken: false
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}-runtime
  labels: {{- include "loopwright.labels" . | nindent 4 }}
{{- if .Values.rbac.create }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}-runtime
  namespace: {{ quote $components }}
  labels: {{- include "loopwright.labels" . | nindent 4 }}
rules:
  - {apiGroups: [apps], resources: [deployments], verbs: [get, list, watch, create, update, patch, delete]}
  - {apiGroups: [apps], resources: [replicasets], verbs: [list, watch, delete]}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list]}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch, delete]}
  - {apiGroups: [""], resources: [pods/exec], verbs: [get, create]}
  - {apiGroups: [""], resources: [services, configmaps, secrets], verbs: [get, list, watch, create, update, patch, delete]}
  {{- if or .Values.rbac.certificates (hasKey (dig "kubernetes" "add_ons" "external_cert" dict .Values.config) "cert_manager") }}
  - {apiGroups: [cert-manager.io], resources: [certificates], verbs: [get, list, watch, create, update, patch, delete]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}-runtime
  namespace: {{ quote $components }}
  labels: {{- include "loopwright.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-runtime}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}-runtime, namespace: {{ quote .Release.Namespace }}}
{{- end }}
