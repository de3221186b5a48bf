package kubernetes_test

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/loopwright/loopwright/drivers/runtime/kubernetes"
)

func TestRemoveTakesAllThatIsOwnedAndNothingElse(t *testing.T) {
	f := newFixture(t)
	f.driver = f.newDriver(kubernetes.Options{CACertificate: testCA(t)})
	c, neighbour := component("tca"), podless("tca2")
	c.Ports[0].Host = 30500
	neighbour.Owner.ID, neighbour.Owner.Installation = c.Owner.ID, strings.Repeat("f", 32)
	f.run(neighbour)
	f.run(c)
	mine := "loopwright/installation=" + installation
	require.Len(t, f.objects(mine), 6)

	require.NoError(t, f.driver.Remove(f.ctx, c.Owner))
	assert.Empty(t, f.objects(mine))
	assert.Len(t, f.objects("app=tca2"), 4)

	successor := podless("tca")
	successor.Ports[0].Host = 30500
	f.start(successor)
}

func TestRemoveFindsOrphans(t *testing.T) {
	f := newFixture(t)
	c := component("app")
	f.run(c)
	f.kubectl("delete", "deployment/dep-app", "--cascade=orphan")
	f.kubectl("delete", "replicasets", "--all", "--cascade=orphan")
	require.Len(t, f.pods(), 1)

	require.NoError(t, f.driver.Remove(f.ctx, c.Owner))
	assert.Empty(t, f.objects(ownedBy(c)))
}

func TestRemoveGoesOnPastFailures(t *testing.T) {
	f := newFixture(t)
	driver := f.through(func(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
		switch {
		case strings.HasSuffix(r.URL.Path, "/pods"):
			w.WriteHeader(http.StatusForbidden)
		case r.Method == http.MethodDelete && strings.HasSuffix(r.URL.Path, "/services/app"):
			w.WriteHeader(http.StatusInternalServerError)
		default:
			apiServer.ServeHTTP(w, r)
		}
	})
	c := podless("app")
	c.Ports[0].Host = 30501
	require.NoError(t, driver.Start(f.ctx, c))

	err := driver.Remove(f.ctx, c.Owner)
	assertPassing(t, err, "delete Service app")
	assert.ErrorContains(t, err, "list Pods")
	assert.Equal(t, []string{"service/app"}, f.objectsOf("services,configmaps", ownedBy(c)))
}

func TestRemoveSparesAnObjectThatTookTheName(t *testing.T) {
	f := newFixture(t)
	services := f.Core.Services(f.namespace)
	replace := sync.OnceFunc(func() {
		assert.NoError(t, services.Delete(f.ctx, "app", metav1.DeleteOptions{}))
		_, err := services.Create(f.ctx, &corev1.Service{
			ObjectMeta: metav1.ObjectMeta{Name: "app"},
			Spec:       corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}},
		}, metav1.CreateOptions{})
		assert.NoError(t, err)
	})
	driver := f.through(func(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
		if r.Method == http.MethodDelete && strings.HasSuffix(r.URL.Path, "/services/app") {
			replace()
		}
		apiServer.ServeHTTP(w, r)
	})
	c := podless("app")
	f.start(c)

	require.NoError(t, driver.Remove(f.ctx, c.Owner))
	assert.Equal(t, []string{"service/app"}, f.objectsOf("services", "!loopwright/owner"))
}

func TestRemoveWaitsForFinalizers(t *testing.T) {
	f := newFixture(t)
	c := component("app")
	f.run(c)
	pod := "pod/" + f.pods()[0].Name
	f.kubectl("patch", pod, "--patch", `{"metadata": {"finalizers": ["example.org/hold"]}}`)

	ctx, cancel := context.WithCancel(f.ctx)
	result := make(chan error, 1)
	go func() { result <- f.driver.Remove(ctx, c.Owner) }()
	f.kubectl("wait", pod, "--for=jsonpath={.status.phase}=Failed", "--timeout", patience.String())
	cancel()
	assertPassing(t, <-result, "(finalizer example.org/hold)")
	assertPassing(t, f.driver.Start(f.ctx, c), "Deployment dep-app is still being deleted")

	go func() { result <- f.driver.Remove(f.ctx, c.Owner) }()
	f.kubectl("patch", pod, "--patch", `{"metadata": {"finalizers": null}}`)
	require.NoError(t, <-result)
	assert.Empty(t, f.objects(ownedBy(c)))
}
