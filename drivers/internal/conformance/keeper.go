package conformance

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/drift"
	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/fault"
)

// KeeperSubject is a runtime.Keeper under test, which is a runtime.Executor too.
type KeeperSubject struct {
	RuntimeSubject
	// Destroy takes away, not through the driver, something of a running component that nothing brings back.
	Destroy func(t *testing.T, c runtime.Component)
	// Runs, if set, names the owner's running replicas in a way that changes when one is replaced.
	// It is for a runtime whose Executor gives the new replica the name of the old one.
	Runs func(t *testing.T, owner runtime.Owner) []string
}

// Keeper checks, in parallel subtests, what every runtime.Keeper promises.
func Keeper(t *testing.T, subject KeeperSubject) {
	for name, test := range map[string]func(keeperCase){
		"scaling restarts nothing":        keeperCase.scaling,
		"a failed make can be taken back": keeperCase.remaking,
		"damage is found and repaired":    keeperCase.repair,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), runtimePatience)
			defer cancel()
			test(keeperCase{runtimeCase{subject.RuntimeSubject, t, ctx}, subject})
		})
	}
}

type keeperCase struct {
	runtimeCase
	subject KeeperSubject
}

func (k keeperCase) scaling() {
	c := k.component()
	k.run(c)
	assert.Empty(k.t, k.inspect(c))
	first := k.runs(c)
	k.apply(c)
	assert.Equal(k.t, first, k.runs(c))

	c.Replicas = 2
	assert.NotEmpty(k.t, k.inspect(c))
	k.apply(c)
	both := k.runs(c)
	assert.Subset(k.t, both, first)

	c.Replicas = 1
	k.apply(c)
	assert.Subset(k.t, both, k.runs(c))
	k.remove(c)
}

func (k keeperCase) remaking() {
	c := k.component()
	c.Env = map[string]string{"MAKE": "first"}
	k.run(c)

	c.Env, c.SecretEnv = map[string]string{"MAKE": "hunter2"}, []string{"MAKE"}
	findings := k.inspect(c)
	require.NotEmpty(k.t, findings)
	for _, finding := range findings {
		assert.NotContains(k.t, finding.Detail, "hunter2")
	}
	k.awaitMake(k.apply(c), "hunter2")

	broken := c
	broken.Env, broken.SecretEnv = map[string]string{"CRASH": "1"}, nil
	require.NoError(k.t, k.keeper().Apply(k.ctx, broken))
	ctx, cancel := context.WithCancel(k.ctx)
	defer cancel()
	_, err := k.New(k.t).Await(ctx, broken, func(s runtime.Status) {
		if s.Problem != "" {
			cancel()
		}
	})
	require.Error(k.t, err, "a replica of the old make was taken for the new one")

	k.awaitMake(k.apply(c), "hunter2")
	k.remove(c)
}

func (k keeperCase) repair() {
	c, rival := k.component(), k.component()
	k.run(c)
	rival.Name = c.Name
	err := k.keeper().Apply(k.ctx, rival)
	assert.True(k.t, fault.IsPermanent(err), err)
	assert.True(k.t, k.owned(c.Owner.Installation, c))
	assert.False(k.t, k.owned(strings.Repeat("e", 32), c))

	k.subject.Destroy(k.t, c)
	require.EventuallyWithT(k.t, func(t *assert.CollectT) {
		findings, err := k.keeper().Inspect(k.ctx, c)
		require.NoError(t, err)
		assert.True(t, slices.ContainsFunc(findings, func(f drift.Finding) bool { return f.Problem == drift.Missing }), findings)
	}, runtimePatience, 50*time.Millisecond)
	assert.Equal(k.t, c.Name, k.env(k.apply(c))["HOSTNAME"])

	k.remove(c)
	assert.False(k.t, k.owned(c.Owner.Installation, c))
}

func (k keeperCase) keeper() runtime.Keeper {
	keeper, ok := k.New(k.t).(runtime.Keeper)
	require.True(k.t, ok, "the runtime is no Keeper")
	return keeper
}

// apply returns once the component is ready, and any replica that is no longer called for has gone.
func (k keeperCase) apply(c runtime.Component) (addresses []string) {
	k.t.Helper()
	require.NoError(k.t, k.keeper().Apply(k.ctx, c))
	assert.Empty(k.t, k.inspect(c))
	addresses, err := k.New(k.t).Await(k.ctx, c, func(runtime.Status) {})
	require.NoError(k.t, err)
	require.Eventually(k.t, func() bool { return k.Replicas(k.t, c.Owner) == c.Replicas }, runtimePatience, 50*time.Millisecond)
	return addresses
}

// awaitMake allows for a load balancer that lags behind.
func (k keeperCase) awaitMake(addresses []string, wanted string) {
	k.t.Helper()
	require.Eventually(k.t, func() bool { return k.env(addresses)["MAKE"] == wanted }, runtimePatience, 50*time.Millisecond)
}

func (k keeperCase) inspect(c runtime.Component) []drift.Finding {
	k.t.Helper()
	findings, err := k.keeper().Inspect(k.ctx, c)
	require.NoError(k.t, err)
	return findings
}

func (k keeperCase) owned(installation string, c runtime.Component) bool {
	k.t.Helper()
	all, err := k.keeper().Owned(k.ctx, installation)
	require.NoError(k.t, err)
	return slices.ContainsFunc(all, func(o runtime.Owned) bool {
		return o.Owner.ID == c.Owner.ID && o.Owner.Installation == installation && len(o.Objects) > 0
	})
}

func (k keeperCase) runs(c runtime.Component) (names []string) {
	k.t.Helper()
	if k.subject.Runs != nil {
		names = k.subject.Runs(k.t, c.Owner)
	} else {
		executor, ok := k.New(k.t).(runtime.Executor)
		require.True(k.t, ok, "the runtime is no Executor")
		var err error
		names, err = executor.Replicas(k.ctx, c.Owner)
		require.NoError(k.t, err)
	}
	require.Len(k.t, names, c.Replicas)
	return names
}
