{{/* The configuration file: .Values.config, and what follows from the chart's own objects. */}}
{{- define "loopwright.config" -}}
{{- include "loopwright.check" . -}}
{{- $config := deepCopy .Values.config -}}

{{- $hosts := dig "api" "allowed_hosts" list $config -}}
{{- range $service := include "loopwright.apiServices" . | fromYaml | keys | sortAlpha | concat (list "config-binding-service") -}}
  {{- $qualified := print $service "." $.Release.Namespace -}}
  {{- $hosts = concat $hosts (list $service $qualified (print $qualified ".svc") (print $qualified ".svc." $.Values.clusterDomain)) -}}
{{- end -}}

{{- $own := dict
  "api" (dict "allowed_hosts" $hosts)
  "config_binding" (dict "announce" false)
  "kubernetes" (dict "namespace" (include "loopwright.componentsNamespace" .))
  "workers" (dict "drain_timeout" (printf "%ds" (int .Values.drainSeconds))) -}}
{{- if eq .Values.mode "scaled" -}}
  {{- $_ := set $own "secrets" (dict "key_file" (dig "secrets" "key_file" "secrets/secret.key" $config)) -}}
{{- end -}}
{{- if .Values.tlsSecret -}}
  {{- $_ := set $own "tls" (dict "cert_file" "tls/tls.crt" "key_file" "tls/tls.key") -}}
{{- end -}}
{{- mergeOverwrite (dict "telemetry" (dict "log_format" "json")) $config $own | toYaml -}}
{{- end }}

{{/* Refuses values with which pods would not start, or would not do what was asked. */}}
{{- define "loopwright.check" -}}
{{- $config := .Values.config -}}
{{- if not (or $config.auth .Values.insecureNoAuth) -}}
  {{- fail "set config.auth to say who may call the API, or insecureNoAuth=true to let everyone" -}}
{{- end -}}
{{- if dig "kubernetes" "namespace" "" $config -}}
  {{- fail "set components.namespace in place of config.kubernetes.namespace, so that the Role follows it" -}}
{{- end -}}
{{- if dig "workers" "drain_timeout" "" $config -}}
  {{- fail "set drainSeconds in place of config.workers.drain_timeout, so that the pods' grace period follows it" -}}
{{- end -}}
{{- if eq .Values.mode "scaled" -}}
  {{- if not (and $config.database $config.temporal) -}}
    {{- fail "mode=scaled needs config.database and config.temporal" -}}
  {{- end -}}
  {{- if not (or .Values.existingSecret (dig "secrets" "key_file" "" $config)) -}}
    {{- fail "mode=scaled needs existingSecret, the name of a Secret with 64 hex digits under secret.key" -}}
  {{- end -}}
{{- else if or $config.database $config.temporal -}}
  {{- fail "config.database and config.temporal need mode=scaled" -}}
{{- end -}}
{{- end }}
