package kubernetes_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/kubernetes"
)

func TestCommandsReachTheOwnContainerOverEitherProtocol(t *testing.T) {
	f := newFixture(t)
	c := component("app")
	f.start(c)
	f.kubectl("patch", "deployment", "dep-app", "--type=json", "--patch",
		`[{"op": "add", "path": "/spec/template/spec/containers/0", "value": {"name": "injected", "image": "`+image+`", "env": [{"name": "PORT", "value": "9090"}]}}]`)
	f.kubectl("rollout", "status", "deployment/dep-app")
	var pods []string
	f.eventually(func(t *assert.CollectT) {
		pods, _ = f.driver.Replicas(f.ctx, c.Owner)
		assert.Len(t, pods, 1)
	})
	command := runtime.Command{Arguments: []string{"sh", "-c", `cat; echo "$CONFIG_BINDING_SERVICE"; exit 4`}, Input: []byte("from ")}
	want := runtime.Exit{Code: 4, Output: "from config-binding-service\n"}
	exit, err := f.driver.Execute(f.ctx, c.Owner, pods[0], command)
	require.NoError(t, err)
	assert.Equal(t, want, exit)

	grant := func(name, verb, resource string) {
		f.kubectl("create", "role", name, "--verb", verb, "--resource", resource)
		f.kubectl("create", "rolebinding", name, "--role", name, "--serviceaccount", f.namespace+":default")
	}
	account := f.newDriver(kubernetes.Options{Kubeconfig: f.accountKubeconfig()})
	grant("look", "list", "pods")
	grant("adoptions", "get", "secrets")
	f.eventually(func(t *assert.CollectT) {
		_, err = account.Execute(f.ctx, c.Owner, pods[0], command)
		assert.ErrorContains(t, err, "pods/exec")
	})
	assertPermanent(t, err, "grant Loopwright the Role")

	grant("spdy", "create", "pods/exec") // WebSocket needs get
	f.eventually(func(t *assert.CollectT) {
		exit, err := account.Execute(f.ctx, c.Owner, pods[0], command)
		require.NoError(t, err)
		assert.Equal(t, want, exit)
	})
}

// withBrokenExec returns a driver whose cluster has the running pod "app".
func withBrokenExec(t *testing.T, exec http.HandlerFunc) *kubernetes.Runtime {
	return against(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/exec") {
			exec(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(`{"items": [{"metadata": {"name": "app"}, "spec": {"containers": [{"name": "app"}]}, "status": {"phase": "Running"}}]}`))
	})
}

func TestErrorsDoNotQuoteTheArguments(t *testing.T) {
	driver := withBrokenExec(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(http.StatusBadRequest)
	})
	_, err := driver.Execute(t.Context(), component("app").Owner, "app", runtime.Command{Arguments: []string{"/reload", `{"password": "hunter2"}`}})
	assertPassing(t, err, "run a command in pod app")
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestAnUnansweredUpgradeEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	driver := withBrokenExec(t, func(http.ResponseWriter, *http.Request) {
		cancel()
		<-t.Context().Done()
	})
	_, err := driver.Execute(ctx, component("app").Owner, "app", runtime.Command{Arguments: []string{"/reload"}})
	assert.ErrorIs(t, err, context.Canceled)
}
