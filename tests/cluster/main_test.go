// Package cluster_test runs the real binary against a real kubelet and a real Consul.
package cluster_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/corpustest"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed"
	"github.com/loopwright/loopwright/tests/testbed/consultest"
	"github.com/loopwright/loopwright/tests/testbed/policytest"
)

const (
	tcaImage   = "localhost/sample-tca:1"
	probeImage = "localhost/probeapp:1"
)

var programs harness.Programs

func TestMain(m *testing.M) {
	code := testbed.Main(m)
	programs.Remove()
	os.Exit(code)
}

// site is a Loopwright with a namespace, a Consul and a policy engine of its own.
type site struct {
	*harness.Server
	t         *testing.T
	cluster   *testbed.Cluster
	namespace string
	consul    string
	engine    *policytest.Engine
}

func newSite(t *testing.T, api, extraConfig string) *site {
	s := &site{t: t, cluster: testbed.Kubernetes(t), consul: consultest.Start(t), engine: policytest.Legacy(t, "/api/pdp/v1")}
	if api == "decision" {
		s.engine = policytest.Decision(t)
	}
	s.namespace = s.cluster.Namespace(t)
	s.cluster.LoadImage(t, tcaImage, "./cmd/sample-tca")
	s.cluster.LoadImage(t, probeImage, "./tests/testbed/probeapp")
	s.Server = harness.Serve(t, programs.Path(t, "./cmd/loopwright"), harness.Options{
		CBSHost: s.cluster.NodeIP.String(),
		Config: fmt.Sprintf("kubernetes: {kubeconfig: %q, namespace: %s}\nconsul: {address: %q}\npolicy: {engine: {api: %s, url: %q}}\n%s",
			s.cluster.Kubeconfig, s.namespace, s.consul, api, s.engine.URL, extraConfig),
	})
	return s
}

func corpusBlueprint(t *testing.T, name string) string {
	source, err := os.ReadFile(filepath.Join(corpustest.Blueprints(t), name))
	require.NoError(t, err)
	return string(source)
}

// objects lists the namespace's objects of the given kinds, as kind/name.
func (s *site) objects(kinds string) []string {
	return strings.Fields(s.cluster.Kubectl(s.t, "--namespace", s.namespace, "get", kinds, "--output", "name"))
}

func (s *site) consulKeys() []string {
	reply := harness.Do(s.t, http.MethodGet, "http://"+s.consul+"/v1/kv/?keys", "")
	if reply.Status == http.StatusNotFound {
		return nil
	}
	return harness.Decode[[]string](s.t, reply, http.StatusOK)
}

// requireEmpty does not wait: when an operation says that it is over, all must be gone.
func (s *site) requireEmpty() {
	s.t.Helper()
	assert.ElementsMatch(s.t, []string{"service/config-binding-service", "configmap/kube-root-ca.crt"},
		s.objects("deployments,replicasets,pods,services,configmaps,secrets"))
	assert.Empty(s.t, s.consulKeys())
	assert.Zero(s.t, s.Services())
}

// status asks the sample TCA. A Service may take a moment to lead to a pod that is ready.
func (s *site) status(address string) (status harness.TCAStatus) {
	s.t.Helper()
	harness.Until(s.t, address+" answers", func() bool {
		reply, err := harness.Try(s.t, http.MethodGet, "http://"+address+"/status", "")
		if err == nil {
			status = harness.Decode[harness.TCAStatus](s.t, reply, http.StatusOK)
		}
		return status.Configured
	})
	return status
}
