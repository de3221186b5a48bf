package testbed

import (
	"context"
	"net/netip"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	appsclient "k8s.io/client-go/kubernetes/typed/apps/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/loopwright/loopwright/tests/testbed/tools"
)

// Cluster is a real one-node Kubernetes with DNS. The node has the machine's
// CPU and memory, and node ports run from 30000 to 32767. Tests reach pod and
// Service addresses directly. IPv6 Services are accepted, but carry no traffic.
type Cluster struct {
	// Kubeconfig is the path of a file with an administrator's credentials,
	// which Config, Core and Apps use too.
	Kubeconfig string
	Config     *rest.Config
	Core       coreclient.CoreV1Interface
	Apps       appsclient.AppsV1Interface
	// NodeIP is the box's own address: pods reach a test's listeners there, and it serves the node ports.
	NodeIP netip.Addr

	group
	apiServer *server
	images    sync.Map // name -> func() error
}

var sharedCluster = sync.OnceValues(startCluster)

// Kubernetes returns the test binary's cluster, which the first call starts.
// It skips the test where there can be none.
func Kubernetes(t testing.TB) *Cluster {
	t.Helper()
	requireBox(t)
	for _, program := range clusterPrograms {
		tools.Find(t, program)
	}
	c, err := sharedCluster()
	c.logOnFailure(t)
	require.NoError(t, err, "start the cluster")
	return c
}

// Namespace returns a new namespace that can run pods. When the test ends it
// is deleted, and its node ports are free at once.
func (c *Cluster) Namespace(t testing.TB) string {
	t.Helper()
	namespace, err := c.Core.Namespaces().Create(t.Context(),
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}, metav1.CreateOptions{})
	require.NoError(t, err)
	name := namespace.Name
	t.Cleanup(func() {
		if t.Failed() {
			state, _ := c.kubectl("", "--namespace", name, "get", "deployments,pods,services,events").CombinedOutput()
			t.Logf("namespace %s:\n%s", name, state)
		}
		// The namespace controller would take seconds to get to these.
		ctx, all := context.WithoutCancel(t.Context()), metav1.ListOptions{}
		assert.NoError(t, c.Apps.Deployments(name).DeleteCollection(ctx, metav1.DeleteOptions{}, all))
		assert.NoError(t, c.Core.RESTClient().Delete().Namespace(name).Resource("services").Do(ctx).Error())
		assert.NoError(t, c.Core.Namespaces().Delete(ctx, name, metav1.DeleteOptions{}))
	})
	require.NoError(t, c.await("the service account of "+name, func(ctx context.Context) error {
		_, err := c.Core.ServiceAccounts(name).Get(ctx, "default", metav1.GetOptions{})
		return err
	}))
	return name
}

// Kubectl runs kubectl as the administrator, and returns its output.
func (c *Cluster) Kubectl(t testing.TB, args ...string) string {
	t.Helper()
	out, err := output(c.kubectl("", args...))
	require.NoError(t, err)
	return out
}

// Apply creates or updates the objects of a YAML manifest.
func (c *Cluster) Apply(t testing.TB, namespace, manifest string) {
	t.Helper()
	_, err := output(c.kubectl(manifest, "--namespace", namespace, "apply", "--validate=false", "--filename", "-"))
	require.NoError(t, err)
}

// RestartAPIServer kills the API server and returns once a new one is ready.
// It disturbs every user of the cluster, so the test must not be parallel.
func (c *Cluster) RestartAPIServer(t testing.TB) {
	t.Helper()
	require.NoError(t, c.apiServer.kill())
	require.NoError(t, c.apiServer.start())
	require.NoError(t, c.await("the API server", c.apiServerReady))
}
