package conformance

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/runtime"
)

// target is one replica to run commands in.
type target struct {
	runtimeCase
	owner   runtime.Owner
	replica string
}

func (r runtimeCase) commands() {
	c := r.component()
	c.Env, c.SecretEnv = map[string]string{"PLAIN": "a b", "SECRET": "hunter2"}, []string{"SECRET"}
	one := r.targets(c)[0]

	arguments := []string{"", " two  words ", `'single' "double" \`, "$(HOSTNAME) $HOSTNAME `id` *", "a&b=c;d+%20#?", "line\nbreak ünï", "--flag"}
	for _, input := range [][]byte{nil, make([]byte, 1<<20)} {
		assert.Equal(r.t, runtime.Exit{Output: "[" + strings.Join(arguments, "][") + "]"}, one.shell(input, `printf '[%s]' "$@"`, arguments...))
	}
	long := strings.Repeat(`{"":[]},`, 15_000) // nearly all that Linux allows, and thrice that in a URL
	assert.Equal(r.t, checksum(long), one.shell(nil, `printf %s "$1" | sha256sum`, long))
	assert.Equal(r.t, runtime.Exit{Output: c.Name + ",a b,hunter2"}, one.shell(nil, `printf %s "$HOSTNAME,$PLAIN,$SECRET"`))

	input := strings.Repeat("\x00\x04\x10\x11\r\n\xffa", 1<<17)
	assert.Equal(r.t, checksum(input), one.shell([]byte(input), "sha256sum"))
	assert.Equal(r.t, checksum(""), one.shell(nil, "sha256sum"))
	for code := range 6 {
		assert.Equal(r.t, code, one.shell([]byte(strings.Repeat(input, code+1)), `exit "$1"`, fmt.Sprint(code)).Code, "the input is not read")
	}

	failed := one.shell(nil, "echo out; echo err >&2; exit 7")
	assert.Equal(r.t, 7, failed.Code)
	assert.ElementsMatch(r.t, []string{"out", "err"}, strings.Fields(failed.Output))
	flood := one.shell(nil, "seq 100000").Output
	assert.Len(r.t, flood, runtime.MaxOutputBytes)
	assert.True(r.t, strings.HasSuffix(flood, "\n99999\n100000\n"))

	for _, input := range [][]byte{nil, []byte("{}"), []byte(input)} {
		missing, err := one.execute(r.ctx, input, "/no/such/program", "hunter2")
		assert.True(r.t, err != nil || missing.Code != 0)
		assert.NotErrorIs(r.t, err, runtime.ErrReplicaGone)
		assert.Contains(r.t, fmt.Sprint(missing, err), "/no/such/program")
		assert.NotContains(r.t, fmt.Sprint(missing, err), "hunter2")
	}

	ctx, cancel := context.WithCancel(r.ctx)
	defer cancel()
	ended := one.hang(ctx)
	cancel()
	assert.ErrorIs(r.t, <-ended, context.Canceled)
}

func (r runtimeCase) commandsReachTheirReplica() {
	c, other := r.component(), r.component()
	c.Replicas = 2
	require.NoError(r.t, r.New(r.t).Start(r.ctx, other))
	own, stranger := r.targets(c), r.targets(other)[0]

	_, err := target{r, c.Owner, stranger.replica}.execute(r.ctx, nil, "/app", "policies", "{}")
	require.ErrorIs(r.t, err, runtime.ErrReplicaGone, "the replica is another owner's")
	for _, each := range append(own, stranger) {
		exit, err := each.execute(r.ctx, nil, "/app", "policies", "{}")
		require.NoError(r.t, err)
		assert.Equal(r.t, runtime.Exit{Output: "accepted call 1\n"}, exit, each.replica)
	}
	exit, err := own[1].execute(r.ctx, []byte(`"refuse"`), "/app", "policies")
	require.NoError(r.t, err)
	assert.Equal(r.t, runtime.Exit{Code: 1, Output: "refused call 2\n"}, exit)

	r.remove(c)
	assert.Empty(r.t, r.replicaNames(c.Owner))
	_, err = own[0].execute(r.ctx, nil, "/app", "policies", "{}")
	assert.ErrorIs(r.t, err, runtime.ErrReplicaGone)
}

// targets runs the component, and returns its replicas.
func (r runtimeCase) targets(c runtime.Component) (targets []target) {
	r.t.Helper()
	r.run(c)
	names := r.replicaNames(c.Owner)
	require.Len(r.t, names, c.Replicas)
	assert.IsIncreasing(r.t, names)
	for _, name := range names {
		targets = append(targets, target{r, c.Owner, name})
	}
	return targets
}

func (r runtimeCase) replicaNames(owner runtime.Owner) []string {
	r.t.Helper()
	names, err := r.New(r.t).(runtime.Executor).Replicas(r.ctx, owner)
	require.NoError(r.t, err)
	return names
}

func (t target) execute(ctx context.Context, input []byte, arguments ...string) (runtime.Exit, error) {
	return t.New(t.t).(runtime.Executor).Execute(ctx, t.owner, t.replica, runtime.Command{Arguments: arguments, Input: input})
}

func (t target) shell(input []byte, script string, arguments ...string) runtime.Exit {
	t.t.Helper()
	exit, err := t.execute(t.ctx, input, append([]string{"sh", "-c", script, "sh"}, arguments...)...)
	require.NoError(t.t, err, script)
	return exit
}

// hang returns once a command runs that neither ends nor reads its input.
func (t target) hang(ctx context.Context) <-chan error {
	ended := make(chan error, 1)
	go func() {
		_, err := t.execute(ctx, make([]byte, 1<<20), "sh", "-c", ": >hanging; sleep 600")
		ended <- err
	}()
	require.Eventually(t.t, func() bool {
		exit, err := t.execute(ctx, nil, "sh", "-c", "test -e hanging")
		return err == nil && exit.Code == 0
	}, runtimePatience, 50*time.Millisecond)
	return ended
}

func checksum(data string) runtime.Exit {
	return runtime.Exit{Output: fmt.Sprintf("%x  -\n", sha256.Sum256([]byte(data)))}
}
