package kubernetes_test

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/runtime"
)

// waiter is an Await in progress.
type waiter struct {
	t        *testing.T
	statuses chan runtime.Status
	cancel   context.CancelFunc
	// err is set once statuses is closed.
	err error
}

func (f *fixture) await(driver runtime.Runtime, c runtime.Component) *waiter {
	ctx, cancel := context.WithCancel(f.ctx)
	w := &waiter{t: f.t, statuses: make(chan runtime.Status, 1000), cancel: cancel}
	go func() {
		defer close(w.statuses)
		_, w.err = driver.Await(ctx, c, func(s runtime.Status) { w.statuses <- s })
	}()
	return w
}

// until returns the first Status that mentions the words.
func (w *waiter) until(words string) runtime.Status {
	w.t.Helper()
	var seen []runtime.Status
	for status := range w.statuses {
		if strings.Contains(status.Problem+status.Waiting, words) {
			return status
		}
		seen = append(seen, status)
	}
	require.FailNow(w.t, "no such status", "Await ended with %v before %q; it reported %+v", w.err, words, seen)
	return runtime.Status{}
}

// finish returns the remaining reports and the result.
func (w *waiter) finish() (rest []runtime.Status, err error) {
	for status := range w.statuses {
		rest = append(rest, status)
	}
	return rest, w.err
}

// gated is ready once a test creates /tmp/open in its pod.
func gated(name string) runtime.Component {
	c := component(name)
	c.Readiness = &runtime.Probe{Command: []string{"test", "-e", "/tmp/open"}, Interval: time.Second, Timeout: 10 * time.Second}
	return c
}

func TestAwaitSurvivesAnAPIServerRestart(t *testing.T) {
	f := newSerialFixture(t)
	c := gated("app")
	f.start(c)
	w := f.await(f.driver, c)
	w.until("health check")

	f.RestartAPIServer(t)
	f.shell("touch /tmp/open")
	_, err := w.finish()
	assert.NoError(t, err)
}

func TestAwaitSurvivesBrokenWatches(t *testing.T) {
	f := newFixture(t)
	connections, sever := context.WithCancel(f.ctx)
	defer sever()
	refusals := make(chan int, 3)
	driver := f.through(func(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
		select {
		case status := <-refusals:
			w.WriteHeader(status)
			return
		default:
		}
		if connections.Err() == nil {
			r = r.WithContext(connections)
		}
		apiServer.ServeHTTP(w, r)
	})
	c := gated("app")
	f.start(c)
	w := f.await(driver, c)
	w.until("health check")

	for _, status := range []int{http.StatusServiceUnavailable, http.StatusGone, http.StatusForbidden} {
		refusals <- status
	}
	sever()
	f.shell("touch /tmp/open")
	_, err := w.finish()
	assert.NoError(t, err)
	assert.Empty(t, refusals)
}

func TestAwaitDoesNotPoll(t *testing.T) {
	f := newFixture(t)
	var calls atomic.Int32
	driver := f.through(func(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
		calls.Add(1)
		apiServer.ServeHTTP(w, r)
	})
	c := component("app")
	f.start(c)
	_, err := f.await(driver, c).finish()
	require.NoError(t, err)
	assert.EqualValues(t, 8, calls.Load(), "look for an adoption, list and watch Deployments, ReplicaSets and Pods, then read the Service")
}

func TestAwaitNoticesDeletedObjects(t *testing.T) {
	f := newFixture(t)
	c := gated("app")
	f.start(c)
	w := f.await(f.driver, c)
	w.until("waiting")
	f.kubectl("delete", "deployment/dep-app", "service/app", "--wait=false")
	_, err := w.finish()
	assertPassing(t, err, "Deployment dep-app was deleted")

	c = podless("other")
	f.start(c)
	f.kubectl("delete", "service/other")
	_, err = f.await(f.driver, c).finish()
	assertPassing(t, err, "Service other was deleted")
	assert.NotEmpty(t, f.run(c))
}

func TestAwaitIsNotFooledByOldPods(t *testing.T) {
	f := newFixture(t)
	c := component("app")
	f.run(c)
	f.kubectl("set", "env", "deployment/dep-app", "CRASH=1")
	w := f.await(f.driver, c)
	defer w.cancel()
	assert.Contains(t, w.until("exited").Problem, "code 3")
}
