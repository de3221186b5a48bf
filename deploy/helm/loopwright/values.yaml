# embedded: one pod with SQLite and its own Temporal, on a volume.
# scaled: API and worker Deployments, on config.database and config.temporal.
mode: embedded

# No image is published: build the Dockerfile and push it to a registry of yours.
image:
  repository: loopwright
  tag: latest
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Loopwright's configuration file. It goes into a ConfigMap, so write each secret
# as ${file:secrets/KEY}, for a key of existingSecret, or as ${env:NAME}.
config: {}

# A Secret that every pod has at /etc/loopwright/secrets. In scaled mode it must hold secret.key.
existingSecret: ""
# A Secret of type kubernetes.io/tls, for the listeners.
tlsSecret: ""
# Run without config.auth, so that whoever reaches the API is an admin.
insecureNoAuth: false

components:
  # Where components run. It must exist. The default is the release's own, whose
  # Secrets the runtime workers can then read.
  namespace: ""
rbac:
  create: true
  # Keep the rule for Certificates although config no longer has cert_manager.
  certificates: false

# Also make the Services deployment-handler, inventory and policy-handler.
dcaeServices: true
clusterDomain: cluster.local

# How long a stopping worker may finish its steps. Pods get 15 seconds more.
drainSeconds: 30

# Settings of every pod. `api.pod` and `workers.GROUP.pod` replace them key by key.
pod:
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}
  annotations: {}
  env: []
  envFrom: []
  volumes: []
  volumeMounts: []
  nodeSelector: {}
  tolerations: []
  affinity: {}

api:
  # Embedded mode always has one.
  replicas: 2

# In scaled mode, a Deployment for each group. Set a group to null to leave it out.
# Only a group with the pool `runtime` gets Kubernetes credentials.
workers:
  core:
    pools: [workflows, policy, services]
    replicas: 2
  runtime:
    pools: [runtime]
    replicas: 2
  machines:
    pools: [machines, ssh]
    replicas: 1

# The volume of embedded mode. It outlasts `helm uninstall`.
persistence:
  existingClaim: ""
  storageClass: ""
  size: 10Gi
