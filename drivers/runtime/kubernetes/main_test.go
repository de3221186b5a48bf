package kubernetes_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/kubernetes"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/tests/testbed"
)

const (
	image        = "localhost/probeapp:1"
	installation = "0123456789abcdef0123456789abcdef"
	// patience only bounds a test that has already failed.
	patience = 2 * time.Minute
)

func TestMain(m *testing.M) { os.Exit(testbed.Main(m)) }

// fixture is a driver on a namespace of its own in the real cluster.
type fixture struct {
	*testbed.Cluster
	t         *testing.T
	ctx       context.Context
	namespace string
	driver    *kubernetes.Runtime
}

// newFixture makes the test parallel.
func newFixture(t *testing.T) *fixture {
	t.Parallel()
	return newSerialFixture(t)
}

func newSerialFixture(t *testing.T) *fixture {
	cluster := testbed.Kubernetes(t)
	cluster.LoadImage(t, image, "./tests/testbed/probeapp")
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	f := &fixture{Cluster: cluster, t: t, ctx: ctx, namespace: cluster.Namespace(t)}
	f.driver = f.newDriver(kubernetes.Options{})
	return f
}

func (f *fixture) newDriver(options kubernetes.Options) *kubernetes.Runtime {
	if options.Kubeconfig == "" {
		options.Kubeconfig = f.Kubeconfig
	}
	if options.Namespace == "" {
		options.Namespace = f.namespace
	}
	driver, err := kubernetes.New(options)
	require.NoError(f.t, err)
	return driver
}

func component(name string) runtime.Component {
	return runtime.Component{
		Owner: runtime.Owner{
			ID: strings.ReplaceAll(uuid.NewString(), "-", ""), Installation: installation,
			Deployment: "loop", Node: "app", Instance: "app_1",
		},
		Name:      name,
		Image:     image,
		Replicas:  1,
		Ports:     []runtime.Port{{Container: 8080}},
		Readiness: &runtime.Probe{Path: "/healthz", Interval: 30 * time.Second, Timeout: 5 * time.Second},
	}
}

// podless is a component for tests that need objects, but no running pod.
func podless(name string) runtime.Component {
	c := component(name)
	c.Replicas = 0
	return c
}

func (f *fixture) start(c runtime.Component) {
	f.t.Helper()
	require.NoError(f.t, f.driver.Start(f.ctx, c))
}

func (f *fixture) run(c runtime.Component) (addresses []string) {
	f.t.Helper()
	f.start(c)
	addresses, err := f.driver.Await(f.ctx, c, func(s runtime.Status) { assert.Empty(f.t, s.Problem) })
	require.NoError(f.t, err)
	return addresses
}

func (f *fixture) pods() []corev1.Pod {
	f.t.Helper()
	pods, err := f.Core.Pods(f.namespace).List(f.ctx, metav1.ListOptions{})
	require.NoError(f.t, err)
	return pods.Items
}

func (f *fixture) kubectl(args ...string) string {
	f.t.Helper()
	return f.Kubectl(f.t, append([]string{"--namespace", f.namespace}, args...)...)
}

// shell runs a script in the namespace's first pod.
func (f *fixture) shell(script string) string {
	f.t.Helper()
	return f.kubectl("exec", f.pods()[0].Name, "--", "sh", "-c", script)
}

// objects lists, as kind/name, all that a component can consist of.
func (f *fixture) objects(selector string) []string {
	f.t.Helper()
	return f.objectsOf("deployments,replicasets,pods,services,configmaps,secrets", selector)
}

func (f *fixture) objectsOf(kinds, selector string) []string {
	f.t.Helper()
	return strings.Fields(f.kubectl("get", kinds, "--output=name", "--selector", selector))
}

func ownedBy(c runtime.Component) string { return "loopwright/owner=" + c.Owner.ID }

func (f *fixture) eventually(check func(t *assert.CollectT)) {
	f.t.Helper()
	require.EventuallyWithT(f.t, check, patience, 100*time.Millisecond)
}

func assertPermanent(t *testing.T, err error, parts ...string) {
	t.Helper()
	require.Error(t, err)
	assert.True(t, fault.IsPermanent(err), "not permanent: %v", err)
	assert.NotContains(t, err.Error(), "\n")
	for _, part := range parts {
		assert.ErrorContains(t, err, part)
	}
}

func assertPassing(t *testing.T, err error, part string) {
	t.Helper()
	require.ErrorContains(t, err, part)
	assert.False(t, fault.IsPermanent(err), "permanent: %v", err)
}
