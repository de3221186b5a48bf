package deploy_test

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/loopwright/loopwright/examples"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed"
	"github.com/loopwright/loopwright/tests/testbed/postgrestest"
	"github.com/loopwright/loopwright/tests/testbed/tools"
)

const tcaImage = "localhost/sample-tca:1"

// release is the chart in a namespace of its own.
type release struct {
	shell
	cluster               *testbed.Cluster
	namespace, components string
	token                 string
}

func newRelease(t *testing.T) *release {
	cluster := clusterWithImage(t)
	r := &release{shell: helmShell(t), cluster: cluster, namespace: cluster.Namespace(t), token: rand.Text() + rand.Text()}
	r.components, r.env = r.namespace, append(r.env, "KUBECONFIG="+cluster.Kubeconfig, "KUBECACHEDIR="+r.dir)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(r.try(tools.Find(t, "kubectl"), "logs", "--namespace", r.namespace, "--selector=app.kubernetes.io/name=loopwright", "--prefix", "--tail=20"))
		}
	})
	return r
}

func (r *release) kubectl(args ...string) string {
	r.t.Helper()
	return r.cluster.Kubectl(r.t, append([]string{"--namespace", r.namespace}, args...)...)
}

func (r *release) helm(args ...string) {
	r.t.Helper()
	r.run(tools.Find(r.t, "helm"), append(args, "--namespace", r.namespace)...)
}

// apply installs or upgrades, and returns the API as CLAMP reaches it.
func (r *release) apply(values string) api {
	r.helm("upgrade", "--install", "loopwright", chart, "--wait", "--timeout="+harness.Patience.String(),
		"--values", write(r.t, filepath.Join(r.dir, "values.yaml"), values),
		"--set", "image.tag=compose,image.pullPolicy=Never,pod.resources.requests.cpu=10m,config.auth.tokens.test.role=admin",
		"--set-string", fmt.Sprintf("config.auth.tokens.test.sha256=%x", sha256.Sum256([]byte(r.token))))
	a := api{r.t, r.url("deployment-handler", "8443"), "Bearer " + r.token}
	a.await()
	return a
}

func (r *release) url(service, port string) string {
	found, err := r.cluster.Core.Services(r.namespace).Get(r.t.Context(), service, metav1.GetOptions{})
	require.NoError(r.t, err)
	return "http://" + found.Spec.ClusterIP + ":" + port
}

// installTCA returns once the component has read its policy through config binding.
func (r *release) installTCA(a api) (status harness.TCAStatus) {
	t := r.t
	reply := a.do(http.MethodPut, "/api/v1/policies/sample.Config_MS_cpu", `{"config": `+harness.PolicyConfig(t)+`}`)
	require.Equal(t, http.StatusOK, reply.Status, reply.Body)
	a.install("loop", string(examples.Blueprint()), harness.Inputs{"image": tcaImage})

	address := harness.Decode[harness.Deployment](t, a.do(http.MethodGet, "/api/v1/deployments/loop", ""), http.StatusOK).Components[0].Addresses[0]
	harness.Until(t, "the component has its configuration", func() bool {
		if reply, err := harness.Try(t, http.MethodGet, "http://"+address+"/status", ""); err == nil {
			status = harness.Decode[harness.TCAStatus](t, reply, http.StatusOK)
		}
		return status.Configured
	})
	assert.Equal(t, "policy", status.ThresholdsFrom)
	assert.NotEmpty(t, r.componentObjects())
	return status
}

func (r *release) componentObjects() []string {
	return strings.Fields(r.cluster.Kubectl(r.t, "--namespace", r.components, "get", "deployments,replicasets,pods,services,configmaps,secrets",
		"--selector=cfydeployment=loop", "--output=name"))
}

// refuses makes a request as one of the release's service accounts.
func (r *release) refuses(account, namespace string, request ...string) {
	r.t.Helper()
	_, err := r.try(tools.Find(r.t, "kubectl"), append(request, "--namespace", namespace, "--as", "system:serviceaccount:"+r.namespace+":"+account)...)
	require.ErrorContains(r.t, err, "is forbidden")
}

func TestTheEmbeddedChartKeepsItsStateThroughAnUpgrade(t *testing.T) {
	t.Parallel()
	r := newRelease(t)
	r.cluster.Apply(t, r.namespace, fmt.Sprintf(`
apiVersion: v1
kind: PersistentVolume
metadata: {name: %s}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  local: {path: %q}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: Exists}]}]}}
`, r.namespace, t.TempDir()))

	status := r.installTCA(r.apply(""))
	assert.Equal(t, "http://config-binding-service:10000/service_component_all/"+status.Component, status.ConfigURL)
	for _, service := range [][2]string{{"loopwright", "8080"}, {"inventory", "8080"}, {"policy-handler", "80"}, {"policy-handler", "25577"}} {
		reply := harness.Do(t, http.MethodGet, r.url(service[0], service[1])+"/healthcheck", "", "Host", service[0]+"."+r.namespace)
		assert.Equal(t, http.StatusOK, reply.Status, reply.Body)
	}

	const pods = "--selector=app.kubernetes.io/component=api"
	before := r.kubectl("get", "pods", pods, "--output=name")
	upgraded := r.apply("config: {operations: {attempts: 10}}")
	assert.NotContains(t, r.kubectl("get", "pods", pods, "--output=name"), before, "a new configuration replaces the pod")
	upgraded.uninstall("loop")
	assert.Empty(t, r.componentObjects())

	r.helm("uninstall", "loopwright")
	assert.Equal(t, "Bound", r.kubectl("get", "persistentvolumeclaim", "loopwright", "--output=jsonpath={.status.phase}{.metadata.deletionTimestamp}"))
}

func testScaledChart(t *testing.T, postgres *postgrestest.Server) {
	r, password := newRelease(t), rand.Text()
	r.components = r.cluster.Namespace(t)
	postgres.Exec(t, "CREATE ROLE chart LOGIN PASSWORD '"+password+"'", "CREATE DATABASE chart OWNER chart")
	r.kubectl("label", "namespace", r.namespace, "pod-security.kubernetes.io/enforce=restricted")
	r.kubectl("create", "secret", "generic", "keys", "--from-literal=database="+password,
		fmt.Sprintf("--from-literal=secret.key=%x", sha256.Sum256([]byte(rand.Text()))))

	a := r.apply(fmt.Sprintf(`
mode: scaled
existingSecret: keys
components: {namespace: %s}
workers: {core: {replicas: 1}, runtime: {replicas: 1}}
config:
  database: {url: "postgres://chart@%[2]s/chart?sslmode=disable", password: "${file:secrets/database}"}
  temporal: {address: "%[2]s:7233", namespace: chart}
  config_binding: {components_use_tls: true}
`, r.components, r.cluster.NodeIP))

	// A worker gives the component the authority that signed each API pod's certificate.
	status := r.installTCA(a)
	assert.Equal(t, "https://config-binding-service:10443/service_component_all/"+status.Component, status.ConfigURL)

	r.refuses("loopwright-runtime", r.components, "get", "rolebindings")
	r.refuses("loopwright-runtime", r.namespace, "get", "secret", "keys")
	r.refuses("loopwright", r.components, "get", "pods")

	a.uninstall("loop")
	assert.Empty(t, r.componentObjects())
}
