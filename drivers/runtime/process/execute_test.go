//go:build linux

package process_test

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/tests/harness"
)

func shellCommand(script string) runtime.Command {
	return runtime.Command{Arguments: []string{"sh", "-c", script}}
}

func awaitFile(t *testing.T, replica, name string) {
	harness.Until(t, name+" exists", func() bool {
		_, err := os.Stat(filepath.Join(replica, "work", name))
		return err == nil
	})
}

func TestScriptCanSignalItsReplica(t *testing.T) {
	signal.Ignore(syscall.SIGHUP) // as under nohup
	r, c, replica := shell(t, `trap ': >reloaded' HUP; : >trapped; while :; do sleep 600 & wait; done`)
	c.Env, c.SecretEnv = map[string]string{"PASSWORD": "hunter2", "LOOPWRIGHT_PID": "not this"}, []string{"PASSWORD"}
	require.NoError(t, r.Start(t.Context(), c))
	awaitFile(t, replica, "trapped")

	exit, err := r.Execute(t.Context(), c.Owner, "app/0", shellCommand(`kill -HUP "$LOOPWRIGHT_PID"; echo "$PASSWORD"; kill -TERM $$`))
	require.NoError(t, err)
	assert.Equal(t, runtime.Exit{Code: 143, Output: "hunter2\n"}, exit)
	awaitFile(t, replica, "reloaded")

	record, err := os.ReadFile(filepath.Join(replica, "record.json"))
	require.NoError(t, err)
	assert.NotContains(t, string(record), "hunter2")
}

func TestScriptLeavesNothingBehind(t *testing.T) {
	r, c, replica := shell(t, "exec sleep 600")
	require.NoError(t, r.Start(t.Context(), c))
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() {
		_, err := r.Execute(ctx, c.Owner, "app/0", shellCommand("sleep 600 & : >started; wait"))
		ended <- err
	}()
	awaitFile(t, replica, "started")
	cancel()
	require.ErrorIs(t, <-ended, context.Canceled)
	harness.Until(t, "only the replica runs", func() bool { return len(running(replica)) == 1 })

	exit, err := r.Execute(t.Context(), c.Owner, "app/0", shellCommand("sleep 600 & echo done"))
	require.NoError(t, err)
	assert.Equal(t, runtime.Exit{Output: "done\n"}, exit, "a child that keeps the output open is not waited for")
	require.NoError(t, r.Remove(t.Context(), c.Owner))
	assert.Empty(t, running(replica))
}

func TestBlueprintCannotChooseAnyScript(t *testing.T) {
	root := t.TempDir()
	at := func(name string) string { return root + "/" + name }
	for _, name := range []string{"app/main", "app/reload", "app/hooks/reload", "app/tools/tool", "app/state/dropped", "app2/other", "tmp/main", "tmp/other", "path/python", "path/below/other"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(at(name)), 0o700))
		require.NoError(t, os.WriteFile(at(name), []byte("#!/bin/sh\necho ran\n"), 0o700))
	}
	require.NoError(t, os.WriteFile(at("app/data"), nil, 0o600))
	require.NoError(t, os.Symlink(at("app2/other"), at("app/escape")))
	require.NoError(t, os.Symlink(at("app"), at("current")))
	t.Setenv("TMPDIR", at("tmp"))
	t.Setenv("PATH", at("path")+":"+at("app/tools")+":"+os.Getenv("PATH"))

	r := newRuntime(t, at("app/state"), map[string][]string{"app": {"/bin/sh", "-c", "exec sleep 600", at("path/python"), at("current/main"), at("tmp/main"), at("app2")}})
	c := runtime.Component{Owner: runtime.Owner{ID: "chooser"}, Name: "app", Image: "app", Replicas: 1}
	require.NoError(t, r.Start(t.Context(), c))
	defer func() { assert.NoError(t, r.Remove(t.Context(), c.Owner)) }()
	assert.Empty(t, r.Warnings(c))

	const unmapped = "under the image's scripts"
	for script, refusal := range map[string]string{
		at("app/main"): "", at("app/reload"): "", at("current/hooks/reload"): "", at("tmp/main"): "",
		at("app/data"): "check its path and mode",
		"/bin/sh":      unmapped, "/bin/true": unmapped, "true": unmapped, "./reload": unmapped,
		at("path/python"): unmapped, at("path/below/other"): unmapped, at("app/tools/tool"): unmapped, at("tmp/other"): unmapped,
		at("app2/other"): unmapped, at("app/../app2/other"): unmapped, at("app/escape"): unmapped,
		at("app/hooks"): unmapped, at("app/absent"): unmapped, at("app/state/dropped"): unmapped,
	} {
		c.PolicyScript = script
		exit, err := r.Execute(t.Context(), c.Owner, "app/0", runtime.Command{Arguments: []string{script}})
		if refusal == "" {
			require.NoError(t, err, script)
			assert.Equal(t, runtime.Exit{Output: "ran\n"}, exit, script)
			assert.Empty(t, r.Warnings(c), script)
			continue
		}
		require.ErrorContains(t, err, refusal, script)
		assert.True(t, fault.IsPermanent(err), script)
		assert.Equal(t, []string{"no script will run when policies change: " + err.Error()}, r.Warnings(c))
	}
}
