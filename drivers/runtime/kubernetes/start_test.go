package kubernetes_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/kubernetes"
	"github.com/loopwright/loopwright/internal/fault"
)

func TestStartResumesAfterAnyLostRequestOrReply(t *testing.T) {
	f := newFixture(t)
	const creates = 5
	for i := range 2 * creates {
		failing, replyLost := int32(i/2+1), i%2 == 1
		var posts atomic.Int32
		driver := f.through(func(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
			if r.Method != http.MethodPost || posts.Add(1) != failing {
				apiServer.ServeHTTP(w, r)
				return
			}
			if replyLost {
				apiServer.ServeHTTP(httptest.NewRecorder(), r)
			}
			panic(http.ErrAbortHandler)
		})
		c := podless(fmt.Sprint("app", i))
		c.Ports = []runtime.Port{{Container: 80, Host: 30200 + i}, {Container: 80, Host: 30220 + i, IPv6: true}}

		err := driver.Start(f.ctx, c)
		assertPassing(t, err, "create ")
		assert.False(t, fault.OutcomeKnown(err))
		require.NoError(t, driver.Start(f.ctx, c))
	}
	assert.Len(t, f.objectsOf("deployments,services,configmaps", "loopwright/owner"), 2*creates*creates)
}

func TestRacingStartsShareTheirNodePort(t *testing.T) {
	f := newFixture(t)
	c := podless("app")
	c.Ports[0].Host = 30300
	var racing sync.WaitGroup
	for range 8 {
		racing.Go(func() { assert.NoError(t, f.driver.Start(f.ctx, c)) })
	}
	racing.Wait()
}

func TestStartRefusals(t *testing.T) {
	f := newFixture(t)
	holder := podless("holder")
	holder.Owner.Deployment, holder.Ports[0].Host = "first-loop", 30400
	f.start(holder)
	start := func(c runtime.Component) error { return f.driver.Start(f.ctx, c) }

	assertPermanent(t, start(podless("holder")), "Service holder", `deployment "first-loop"`, "another name")

	twin := holder
	twin.Owner.Installation = "ffffffffffffffffffffffffffffffff"
	assertPermanent(t, start(twin), "another Loopwright installation")

	f.kubectl("create", "deployment", "dep-manual", "--image", image, "--replicas=0")
	assertPermanent(t, start(podless("manual")), "Deployment dep-manual", "not created by Loopwright")

	c := podless("rival")
	c.Ports[0].Host = 30400
	assertPermanent(t, start(c), "Service xrival", "30400", "choose another host port")
	c.Ports[0].Host = 80
	assertPermanent(t, start(c), "30000-32767", "choose a host port in that range")

	nowhere := f.newDriver(kubernetes.Options{Namespace: "absent"})
	assertPermanent(t, nowhere.Start(f.ctx, c), `"absent"`, "create the namespace")
	assert.NoError(t, nowhere.Remove(f.ctx, c.Owner))

	f.limit("services.nodeports=0")
	c.Ports[0].Host = 30401
	assertPermanent(t, start(c), "exceeded quota", "raise the namespace's quota")
}

func TestServerTroubleIsPassing(t *testing.T) {
	t.Parallel()
	c := component("app")
	for _, status := range []int{http.StatusTooManyRequests, 500, 502, 503, 504} {
		driver := against(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
		assertPassing(t, driver.Start(t.Context(), c), "read Secret adoption-")
		assertPassing(t, driver.Remove(t.Context(), c.Owner), "read Secret adoption-")
		_, err := driver.Await(t.Context(), c, nil)
		assertPassing(t, err, "read Secret adoption-")
	}
}

func TestOutcomeOfAFailedCall(t *testing.T) {
	t.Parallel()
	c := component("app")
	closed := httptest.NewServer(http.NotFoundHandler())
	closed.Close()
	unreachable, err := kubernetes.New(kubernetes.Options{Kubeconfig: kubeconfig(t, closed.URL)})
	require.NoError(t, err)
	for _, err := range []error{unreachable.Start(t.Context(), c), unreachable.Remove(t.Context(), c.Owner)} {
		assertPassing(t, err, "dial")
		assert.True(t, fault.OutcomeKnown(err))
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err = against(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	}).Start(ctx, c)
	assert.ErrorIs(t, err, context.Canceled)
	assert.False(t, fault.OutcomeKnown(err))
}

// limit sets a quota, and waits until it is in force.
func (f *fixture) limit(hard string) {
	f.kubectl("create", "quota", "limit", "--hard", hard)
	f.kubectl("wait", "quota/limit", "--for=jsonpath={.status.used}", "--timeout", patience.String())
}
