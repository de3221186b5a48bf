package kubernetes_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/klog/v2"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/kubernetes"
)

// with returns a driver whose kubeconfig is the administrator's after an edit.
func (f *fixture) with(edit func(*api.Cluster, *api.AuthInfo)) *kubernetes.Runtime {
	return f.newDriver(kubernetes.Options{Kubeconfig: f.editedKubeconfig(edit), CACertificate: testCA(f.t)})
}

func (f *fixture) editedKubeconfig(edit func(*api.Cluster, *api.AuthInfo)) string {
	config, err := clientcmd.LoadFromFile(f.Kubeconfig)
	require.NoError(f.t, err)
	current := config.Contexts[config.CurrentContext]
	edit(config.Clusters[current.Cluster], config.AuthInfos[current.AuthInfo])
	path := filepath.Join(f.t.TempDir(), "kubeconfig")
	require.NoError(f.t, clientcmd.WriteToFile(*config, path))
	return path
}

// accountKubeconfig logs in as the namespace's default account.
func (f *fixture) accountKubeconfig() string {
	token := f.kubectl("create", "token", "default")
	return f.editedKubeconfig(func(_ *api.Cluster, user *api.AuthInfo) { user.Token = token })
}

func (f *fixture) grantDocumentedRole() {
	page, err := os.ReadFile("../../../docs/kubernetes.md")
	require.NoError(f.t, err)
	_, role, _ := strings.Cut(string(page), "## Permissions")
	_, role, _ = strings.Cut(role, "```yaml")
	role, _, _ = strings.Cut(role, "```")
	f.Apply(f.t, f.namespace, role)
	f.kubectl("create", "rolebinding", "loopwright", "--role=loopwright", "--serviceaccount", f.namespace+":default")
	account := f.newDriver(kubernetes.Options{Kubeconfig: f.accountKubeconfig()})
	f.eventually(func(t *assert.CollectT) { assert.NoError(t, account.Remove(f.ctx, component("none").Owner)) })
}

func TestTheDocumentedRoleIsEnough(t *testing.T) {
	f := newFixture(t)
	f.driver = f.newDriver(kubernetes.Options{Kubeconfig: f.accountKubeconfig(), CACertificate: testCA(t)})
	c := component("app")
	c.Env, c.SecretEnv = map[string]string{"PASSWORD": "hunter2"}, []string{"PASSWORD"}
	assertPermanent(t, f.driver.Start(f.ctx, c), "forbidden", "grant Loopwright the Role")
	_, err := f.driver.Await(f.ctx, c, nil)
	assertPermanent(t, err, "forbidden")
	assertPermanent(t, f.driver.Remove(f.ctx, c.Owner), "forbidden")

	f.grantDocumentedRole()
	require.NoError(t, f.driver.ExposeConfigBinding(f.ctx, installation, f.NodeIP, 10000, 10443))
	require.NoError(t, f.driver.ExposeConfigBinding(f.ctx, installation, f.NodeIP, 10001, 0))
	f.run(c)
	_, err = f.driver.Execute(f.ctx, c.Owner, f.pods()[0].Name, runtime.Command{Arguments: []string{"true"}})
	require.NoError(t, err)

	c.Replicas, c.Env["PASSWORD"], c.Ports[0].Container, c.Requests = 2, "hunter3", 8081, unschedulable()
	f.kubectl("patch", "configmap/app-cacert", "--patch", `{"data": {"cacert.pem": "edited"}}`)
	assert.Len(t, f.drift(c), 4)
	f.apply(c)
	assert.Len(t, f.owned(), 1)
	require.NoError(t, f.driver.Disown(f.ctx, c.Owner))
	require.NoError(t, f.driver.Adopt(f.ctx, c))
	require.NoError(t, f.driver.Remove(f.ctx, c.Owner))
	assert.Empty(t, f.objects(ownedBy(c)))
}

func TestBadCredentialsArePermanent(t *testing.T) {
	f := newFixture(t)
	expired := f.with(func(_ *api.Cluster, user *api.AuthInfo) { user.Token = "expired" })
	assertPermanent(t, expired.Start(f.ctx, podless("app")), "renew")
	untrusting := f.with(func(cluster *api.Cluster, _ *api.AuthInfo) {
		cluster.CertificateAuthority, cluster.CertificateAuthorityData = "", testCA(t)
	})
	assertPermanent(t, untrusting.Start(f.ctx, podless("app")), "certificate authority")
}

// The box has a /run of its own, so this test can furnish it like a pod's.
func TestInClusterAccount(t *testing.T) {
	f := newSerialFixture(t)
	const account = "/run/secrets/kubernetes.io/serviceaccount"
	ca, err := os.ReadFile(f.Config.CAFile)
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(account, 0o700))
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(account)) })
	for name, content := range map[string]string{"token": f.Config.BearerToken, "ca.crt": string(ca), "namespace": f.namespace} {
		require.NoError(t, os.WriteFile(filepath.Join(account, name), []byte(content), 0o600))
	}
	t.Setenv("KUBERNETES_SERVICE_HOST", f.NodeIP.String())
	t.Setenv("KUBERNETES_SERVICE_PORT", "6443")

	driver, err := kubernetes.New(kubernetes.Options{})
	require.NoError(t, err)
	require.NoError(t, driver.Start(f.ctx, podless("app")))
	assert.Equal(t, []string{"service/app"}, f.objectsOf("services", "app=app"))
}

func TestNothingGoesToStderr(t *testing.T) {
	f := newSerialFixture(t)
	f.kubectl("label", "namespace", f.namespace, "pod-security.kubernetes.io/warn=restricted")
	captured, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	require.NoError(t, err)
	defer captured.Close()
	defer func(stderr *os.File) { os.Stderr = stderr }(os.Stderr)
	os.Stderr = captured

	f.start(podless("app"))
	klog.Background().Error(nil, "as client-go would log")

	written, err := os.ReadFile(captured.Name())
	require.NoError(t, err)
	assert.Empty(t, string(written))
}
