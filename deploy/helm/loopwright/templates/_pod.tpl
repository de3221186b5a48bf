{{/*
The selector and pod template of a Deployment. It takes root, component, overrides (of .Values.pod),
args, api (whether it serves the APIs) and runtime (whether it runs components).
*/}}
{{- define "loopwright.pods" -}}
{{- $values := .root.Values -}}
{{- $name := include "loopwright.name" .root -}}
{{- $pod := deepCopy $values.pod -}}
{{- range $key, $value := .overrides }}{{ $_ := set $pod $key $value }}{{ end -}}
{{- $scheme := ternary "HTTPS" "HTTP" (or $values.tlsSecret $values.config.tls | empty | not) -}}
selector:
  matchLabels:
    {{- include "loopwright.selector" .root | nindent 4 }}
    app.kubernetes.io/component: {{ .component }}
template:
  metadata:
    labels:
      {{- include "loopwright.selector" .root | nindent 6 }}
      app.kubernetes.io/component: {{ .component }}
    annotations:
      checksum/config: {{ include "loopwright.config" .root | sha256sum | quote }}
      {{- with $pod.annotations }}{{ toYaml . | nindent 6 }}{{ end }}
  spec:
    serviceAccountName: {{ $name }}{{ if .runtime }}-runtime{{ end }}
    automountServiceAccountToken: {{ .runtime }}
    enableServiceLinks: false
    terminationGracePeriodSeconds: {{ add $values.drainSeconds 15 }}
    securityContext:
      runAsNonRoot: true
      runAsUser: 65532
      runAsGroup: 65532
      fsGroup: 65532
      fsGroupChangePolicy: OnRootMismatch
      seccompProfile: {type: RuntimeDefault}
    imagePullSecrets: {{ toJson $values.imagePullSecrets }}
    {{- with pick $pod "nodeSelector" "tolerations" "affinity" }}{{ toYaml . | nindent 4 }}{{ end }}
    topologySpreadConstraints:
      - topologyKey: kubernetes.io/hostname
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            {{- include "loopwright.selector" .root | nindent 12 }}
            app.kubernetes.io/component: {{ .component }}
    containers:
      - name: loopwright
        image: {{ print $values.image.repository ":" $values.image.tag | quote }}
        imagePullPolicy: {{ $values.image.pullPolicy }}
        args:
          {{- toYaml .args | nindent 10 }}
          - --config=/etc/loopwright/loopwright.yaml
          - --data-dir=/var/lib/loopwright/data
          - --listen=:8080
          {{- if .api }}
          - --cbs-listen=:10000
          {{- end }}
          {{- if $values.insecureNoAuth }}
          - --insecure-no-auth
          {{- end }}
        ports:
          - {name: api, containerPort: 8080}
          {{- if .api }}
          - {name: binding, containerPort: 10000}
          - {name: binding-tls, containerPort: 10443}
          {{- end }}
        # A start may include a migration.
        startupProbe:
          httpGet: {path: /livez, port: api, scheme: {{ $scheme }}}
          periodSeconds: 1
          failureThreshold: 600
        livenessProbe:
          httpGet: {path: /livez, port: api, scheme: {{ $scheme }}}
          timeoutSeconds: 5
          failureThreshold: 6
        readinessProbe:
          httpGet: {path: /readyz, port: api, scheme: {{ $scheme }}}
          periodSeconds: 5
          timeoutSeconds: 5
        {{- if and .api (eq $values.mode "scaled") }}
        # Services take a moment to stop sending requests here.
        lifecycle: {preStop: {sleep: {seconds: 5}}}
        {{- end }}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        {{- with pick $pod "resources" "env" "envFrom" }}{{ toYaml . | nindent 8 }}{{ end }}
        volumeMounts:
          # The checksum replaces pods when the file changes, so it need not follow the ConfigMap.
          - {name: config, mountPath: /etc/loopwright/loopwright.yaml, subPath: loopwright.yaml, readOnly: true}
          - {name: data, mountPath: /var/lib/loopwright}
          - {name: tmp, mountPath: /tmp}
          {{- if $values.existingSecret }}
          - {name: secrets, mountPath: /etc/loopwright/secrets, readOnly: true}
          {{- end }}
          {{- if $values.tlsSecret }}
          - {name: tls, mountPath: /etc/loopwright/tls, readOnly: true}
          {{- end }}
          {{- with $pod.volumeMounts }}{{ toYaml . | nindent 10 }}{{ end }}
    volumes:
      - {name: config, configMap: {name: {{ $name }}}}
      - {name: tmp, emptyDir: {}}
      {{- if eq $values.mode "embedded" }}
      - {name: data, persistentVolumeClaim: {claimName: {{ $values.persistence.existingClaim | default $name | quote }}}}
      {{- else }}
      - {name: data, emptyDir: {}}
      {{- end }}
      {{- with $values.existingSecret }}
      - {name: secrets, secret: {secretName: {{ quote . }}, defaultMode: 0440}}
      {{- end }}
      {{- with $values.tlsSecret }}
      - {name: tls, secret: {secretName: {{ quote . }}, defaultMode: 0440}}
      {{- end }}
      {{- with $pod.volumes }}{{ toYaml . | nindent 6 }}{{ end }}
{{- end }}
