package conformance

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/fault"
)

// RuntimeSubject is a runtime under test.
type RuntimeSubject struct {
	// New returns a new driver over the same target, as after a restart.
	New func(t *testing.T) runtime.Runtime
	// Image runs tests/testbed/probeapp. In its replicas, that is the program /app, and sh is a shell.
	Image string
	// Replicas counts the owner's replicas by looking at the system, not through the driver.
	Replicas func(t *testing.T, owner runtime.Owner) int
}

// runtimePatience only bounds a test that has already failed.
const runtimePatience = 3 * time.Minute

// Runtime checks, in parallel subtests, what every runtime.Runtime and runtime.Executor promises.
func Runtime(t *testing.T, subject RuntimeSubject) {
	for name, test := range map[string]func(runtimeCase){
		"target survives a restart":           runtimeCase.stableTarget,
		"runs and removes a component":        runtimeCase.lifecycle,
		"environment arrives as written":      runtimeCase.environment,
		"repeated starts make no second copy": runtimeCase.repeatedStart,
		"zero replicas":                       runtimeCase.zeroReplicas,
		"no ports and no probe":               runtimeCase.bareComponent,
		"a name has one owner at a time":      runtimeCase.nameConflict,
		"a crash is reported":                 runtimeCase.crash,
		"a crash is not ready without probe":  runtimeCase.crashWithoutProbe,
		"a failing probe is not ready":        runtimeCase.neverReady,
		"removal straight after start":        runtimeCase.earlyRemoval,
		"commands run as written":             runtimeCase.commands,
		"a command reaches only its replica":  runtimeCase.commandsReachTheirReplica,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), runtimePatience)
			defer cancel()
			test(runtimeCase{subject, t, ctx})
		})
	}
}

// runtimeCase makes each call on a new driver, so nothing may depend on memory.
type runtimeCase struct {
	RuntimeSubject
	t   *testing.T
	ctx context.Context
}

func (r runtimeCase) stableTarget() {
	assert.NotEmpty(r.t, r.New(r.t).Target())
	before, after := r.New(r.t), r.New(r.t)
	assert.Equal(r.t, before.Target(), after.Target())
}

func (r runtimeCase) lifecycle() {
	c := r.component()
	c.Replicas = 2
	c.Owner.Deployment, c.Owner.Node = "../München loop #1 "+strings.Repeat("x", 200), "-'$(node)'\n"
	require.Empty(r.t, r.New(r.t).Check(c))
	r.remove(c) // Nothing is there yet.

	assert.Equal(r.t, c.Name, r.env(r.run(c))["HOSTNAME"])
	assert.Equal(r.t, 2, r.Replicas(r.t, c.Owner))

	r.remove(c)
	r.remove(c)
}

func (r runtimeCase) environment() {
	c := r.component()
	c.Name = "9_Not.a-DNS_label." + c.Owner.ID
	c.Env = map[string]string{
		"CONFIG_BINDING_SERVICE": "the blueprint wins",
		"EMPTY":                  "",
		"REFERENCES":             "$(HOSTNAME) $$(HOSTNAME) ${HOSTNAME} $HOSTNAME $$ $",
		"TEXT":                   " two\nlines, 'quotes\" and ünïcode = ",
	}
	env := r.env(r.run(c))
	assert.Subset(r.t, env, c.Env)
	assert.Equal(r.t, c.Name, env["HOSTNAME"])
	assert.Regexp(r.t, "^https?://.+/service_component_all/"+c.Name+"$", env["CBS_CONFIG_URL"])
}

func (r runtimeCase) repeatedStart() {
	c := r.component()
	var racing sync.WaitGroup
	for range 3 {
		driver := r.New(r.t)
		racing.Go(func() {
			err := driver.Start(r.ctx, c)
			assert.False(r.t, fault.IsPermanent(err), "a start must not refuse its own twin: %v", err)
		})
	}
	racing.Wait()
	first := r.run(c)
	assert.Equal(r.t, first, r.run(c))
	assert.Equal(r.t, 1, r.Replicas(r.t, c.Owner))
	r.remove(c)
}

func (r runtimeCase) zeroReplicas() {
	c := r.component()
	c.Replicas = 0
	r.run(c)
	assert.Zero(r.t, r.Replicas(r.t, c.Owner))
}

func (r runtimeCase) bareComponent() {
	c := r.component()
	c.Ports, c.Readiness = nil, nil
	assert.Empty(r.t, r.run(c))
	assert.Equal(r.t, 1, r.Replicas(r.t, c.Owner))
}

func (r runtimeCase) nameConflict() {
	holder, rival := r.component(), r.component()
	rival.Name = holder.Name
	rival.Env = map[string]string{"WHO": "rival"}
	addresses := r.run(holder)

	err := r.New(r.t).Start(r.ctx, rival)
	require.ErrorContains(r.t, err, holder.Name)
	assert.True(r.t, fault.IsPermanent(err), err)

	r.remove(rival)
	assert.Equal(r.t, 1, r.Replicas(r.t, holder.Owner))
	assert.NotContains(r.t, r.env(addresses), "WHO")

	r.remove(holder)
	addresses = r.run(rival)
	r.remove(holder) // A late repeat must spare the name's new owner.
	assert.Equal(r.t, "rival", r.env(addresses)["WHO"])
}

func (r runtimeCase) crash() {
	r.expectCrash(r.component())
}

func (r runtimeCase) crashWithoutProbe() {
	c := r.component()
	c.Readiness = nil
	r.expectCrash(c)
}

// expectCrash accepts the exit code in a Status or in a passing error.
func (r runtimeCase) expectCrash(c runtime.Component) {
	c.Env = map[string]string{"CRASH": "1"}
	status, err := r.awaitStatus(c, func(s runtime.Status) bool { return s.Problem != "" })
	require.Error(r.t, err, "a program that exits at once was taken for ready")
	assert.False(r.t, fault.IsPermanent(err), err)
	reason := status.Problem
	if reason == "" {
		reason = err.Error()
	}
	assert.Regexp(r.t, `(code|status) 3\b`, reason)
	assert.NotContains(r.t, reason, "\n")
	r.remove(c)
}

func (r runtimeCase) neverReady() {
	c := r.component()
	c.Readiness.Path = "/missing"
	status, err := r.awaitStatus(c, func(s runtime.Status) bool { return strings.Contains(s.Waiting, "health check") })
	require.ErrorIs(r.t, err, context.Canceled)
	assert.Zero(r.t, status.Ready)
	assert.Empty(r.t, status.Problem)
	r.remove(c)
}

func (r runtimeCase) earlyRemoval() {
	c := r.component()
	c.Replicas = 2
	require.NoError(r.t, r.New(r.t).Start(r.ctx, c))
	r.remove(c)
}

// component returns a healthy component of its own name, which is removed when the test ends.
func (r runtimeCase) component() runtime.Component {
	id := strings.ReplaceAll(uuid.NewString(), "-", "")
	owner := runtime.Owner{ID: id, Installation: strings.Repeat("c", 32), Deployment: "loop", Node: "app", Instance: "app_1"}
	driver := r.New(r.t)
	r.t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.ctx), runtimePatience)
		defer cancel()
		assert.NoError(r.t, driver.Remove(ctx, owner))
	})
	return runtime.Component{
		Owner:     owner,
		Name:      "s" + id + "-app",
		Image:     r.Image,
		Replicas:  1,
		Ports:     []runtime.Port{{Container: 8080}},
		Readiness: &runtime.Probe{Path: "/healthz", Interval: 30 * time.Second, Timeout: 5 * time.Second},
	}
}

func (r runtimeCase) run(c runtime.Component) (addresses []string) {
	r.t.Helper()
	require.NoError(r.t, r.New(r.t).Start(r.ctx, c))
	addresses, err := r.New(r.t).Await(r.ctx, c, func(s runtime.Status) { assert.Empty(r.t, s.Problem) })
	require.NoError(r.t, err)
	return addresses
}

// awaitStatus starts the component, and cancels Await at the first wanted Status.
func (r runtimeCase) awaitStatus(c runtime.Component, wanted func(runtime.Status) bool) (found runtime.Status, err error) {
	r.t.Helper()
	require.NoError(r.t, r.New(r.t).Start(r.ctx, c))
	ctx, cancel := context.WithCancel(r.ctx)
	defer cancel()
	_, err = r.New(r.t).Await(ctx, c, func(s runtime.Status) {
		if ctx.Err() == nil && wanted(s) {
			found = s
			cancel()
		}
	})
	return found, err
}

func (r runtimeCase) remove(c runtime.Component) {
	r.t.Helper()
	require.NoError(r.t, r.New(r.t).Remove(r.ctx, c.Owner))
	assert.Zero(r.t, r.Replicas(r.t, c.Owner))
}

// env asks each address for the program's environment. A load balancer may lag behind readiness.
func (r runtimeCase) env(addresses []string) (env map[string]string) {
	r.t.Helper()
	require.NotEmpty(r.t, addresses)
	client := http.Client{Timeout: 2 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	for _, address := range addresses {
		require.EventuallyWithT(r.t, func(t *assert.CollectT) {
			request, err := http.NewRequestWithContext(r.ctx, http.MethodGet, "http://"+address+"/env", nil)
			require.NoError(t, err)
			response, err := client.Do(request)
			require.NoError(t, err)
			defer response.Body.Close()
			require.NoError(t, json.NewDecoder(response.Body).Decode(&env))
		}, runtimePatience, 50*time.Millisecond)
	}
	return env
}
