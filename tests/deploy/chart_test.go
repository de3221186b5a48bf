package deploy_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/tools"
)

const (
	open   = "insecureNoAuth=true"
	scaled = open + ",mode=scaled,existingSecret=keys,config.database.url=postgres://loopwright@db/loopwright,config.temporal.address=temporal:7233"
)

var chart = filepath.Join(harness.Root(), "deploy/helm/loopwright")

func helmShell(t *testing.T) shell {
	home := t.TempDir()
	return shell{t: t, dir: home, env: []string{"HELM_CACHE_HOME=" + home, "HELM_CONFIG_HOME=" + home, "HELM_DATA_HOME=" + home}}
}

func template(t *testing.T, settings string) (string, error) {
	return helmShell(t).try(tools.Find(t, "helm"), "template", "loopwright", chart, "--namespace=onap", "--set", settings)
}

// objects returns those of one kind, by name.
func objects[T any](t *testing.T, manifest, kind string) map[string]T {
	found := map[string]T{}
	for document := range strings.SplitSeq(manifest, "\n---\n") {
		var head metav1.PartialObjectMetadata
		require.NoError(t, yaml.Unmarshal([]byte(document), &head))
		if head.Kind == kind {
			var object T
			require.NoError(t, yaml.UnmarshalStrict([]byte(document), &object))
			found[head.Name] = object
		}
	}
	return found
}

func rendered(t *testing.T, settings string) (string, config.Config) {
	manifest, err := template(t, settings)
	require.NoError(t, err)
	file := objects[corev1.ConfigMap](t, manifest, "ConfigMap")["loopwright"].Data["loopwright.yaml"]
	parsed, err := config.Parse("/etc/loopwright/loopwright.yaml", []byte(file))
	require.NoError(t, err)
	return manifest, parsed
}

func TestTheChartPassesLint(t *testing.T) {
	t.Parallel()
	for _, settings := range []string{open, scaled} {
		helmShell(t).run(tools.Find(t, "helm"), "lint", "--strict", chart, "--set", settings)
	}
}

func TestTheChartCompletesTheConfiguration(t *testing.T) {
	t.Parallel()
	manifest, settings := rendered(t, scaled+",drainSeconds=100,tlsSecret=certificate,components.namespace=dcae,"+
		"config.api.allowed_hosts={gateway},config.workers.max_pending_operations=2000000,config.telemetry.log_format=text")
	assert.Subset(t, settings.API.AllowedHosts, []string{"gateway", "deployment-handler.onap", "config-binding-service.onap.svc.cluster.local"})
	assert.False(t, settings.ConfigBinding.Announce)
	assert.Equal(t, "dcae", settings.Kubernetes.Namespace)
	assert.Equal(t, "/etc/loopwright/secrets/secret.key", settings.Secrets.KeyFile)
	assert.Equal(t, "/etc/loopwright/tls/tls.key", settings.TLS.KeyFile)
	assert.Equal(t, "text", settings.Telemetry.LogFormat)
	assert.Equal(t, 2000000, settings.Workers.MaxPendingOperations)
	assert.Equal(t, 100*time.Second, settings.Workers.DrainTimeout)

	var pools []string
	for name, deployment := range objects[appsv1.Deployment](t, manifest, "Deployment") {
		pod := deployment.Spec.Template.Spec
		container, runtime := pod.Containers[0], name == "loopwright-worker-runtime"
		assert.EqualValues(t, 115, *pod.TerminationGracePeriodSeconds, name)
		assert.Equal(t, runtime, *pod.AutomountServiceAccountToken, name)
		assert.Equal(t, runtime, pod.ServiceAccountName == "loopwright-runtime", name)
		assert.True(t, *container.SecurityContext.ReadOnlyRootFilesystem, name)
		assert.Equal(t, corev1.URISchemeHTTPS, container.ReadinessProbe.HTTPGet.Scheme, name)
		pools = append(pools, strings.Split(strings.TrimPrefix(container.Args[1], "--pools="), ",")...)
	}
	assert.ElementsMatch(t, append(settings.Pools(), "none"), pools, "each pool has one group, and the API has none")
}

func TestGroupsOfWorkersCanBeChanged(t *testing.T) {
	t.Parallel()
	manifest, _ := rendered(t, scaled+",workers.machines=null,workers.core.replicas=null,workers.edge.pools={runtime:edge},workers.edge.replicas=0,"+
		"workers.edge.pod.nodeSelector.site=edge,config.kubernetes.locations.edge.kubeconfig=edge/config")
	deployments := objects[appsv1.Deployment](t, manifest, "Deployment")
	assert.NotContains(t, deployments, "loopwright-worker-machines")
	core, edge := deployments["loopwright-worker-core"].Spec, deployments["loopwright-worker-edge"].Spec
	assert.Nil(t, core.Replicas, "an autoscaler may own it")
	assert.Zero(t, *edge.Replicas)
	assert.Equal(t, map[string]string{"site": "edge"}, edge.Template.Spec.NodeSelector)
	assert.Empty(t, deployments["loopwright-worker-runtime"].Spec.Template.Spec.NodeSelector)
	assert.False(t, *edge.Template.Spec.AutomountServiceAccountToken)
}

// The driver's own tests show that the documented Role is enough.
func TestTheRoleIsTheDocumentedOneLessWhatTheChartDoesItself(t *testing.T) {
	t.Parallel()
	grants := func(manifest string) (all []string) {
		for _, role := range objects[rbacv1.Role](t, manifest, "Role") {
			for _, rule := range role.Rules {
				for _, resource := range rule.Resources {
					for _, verb := range rule.Verbs {
						all = append(all, strings.Join(rule.APIGroups, ",")+"/"+resource+" "+verb)
					}
				}
			}
		}
		return all
	}
	_, documented, _ := strings.Cut(read(t, harness.Root(), "docs/kubernetes.md"), "## Permissions")
	_, documented, _ = strings.Cut(documented, "```yaml")
	documented, _, _ = strings.Cut(documented, "```")
	wanted := slices.DeleteFunc(grants(documented), func(grant string) bool { return strings.Contains(grant, "endpointslices") })
	require.NotEmpty(t, wanted)

	manifest, _ := rendered(t, open+",config.kubernetes.add_ons.external_cert.cert_manager.issuer=site")
	assert.ElementsMatch(t, wanted, grants(manifest))
	manifest, _ = rendered(t, open)
	assert.ElementsMatch(t, slices.DeleteFunc(wanted, func(grant string) bool { return strings.HasPrefix(grant, "cert-manager.io") }), grants(manifest))
	assert.NotContains(t, manifest, "ClusterRole")
}

func TestTheChartRefusesBadValues(t *testing.T) {
	t.Parallel()
	for settings, remedy := range map[string]string{
		"mode=embedded":                            "set config.auth",
		open + ",mode=scaled":                      "needs config.database and config.temporal",
		scaled + ",existingSecret=":                "needs existingSecret",
		scaled + ",mode=embedded":                  "need mode=scaled",
		open + ",config.kubernetes.namespace=dcae": "set components.namespace",
		open + ",config.workers.drain_timeout=1m":  "set drainSeconds",
		open + ",replicaCount=2":                   "replicaCount",
		scaled + ",workers.core.pools={polcy}":     "polcy",
	} {
		_, err := template(t, settings)
		require.Error(t, err, settings)
		_, complaint, _ := strings.Cut(err.Error(), "\n") // the first line is the command
		assert.Contains(t, complaint, remedy)
	}
}
