package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/internal/output"
	"github.com/loopwright/loopwright/internal/clock"
)

var _ runtime.Executor = (*Runtime)(nil)

// Replicas names the owner's running containers.
func (r *Runtime) Replicas(ctx context.Context, owner runtime.Owner) ([]string, error) {
	live, err := r.liveContainers(ctx, owner)
	return slices.Sorted(maps.Keys(live)), err
}

// Execute cannot end a command once it runs, since the engine has no call for that.
func (r *Runtime) Execute(ctx context.Context, owner runtime.Owner, replica string, command runtime.Command) (runtime.Exit, error) {
	id, err := r.liveContainer(ctx, owner, replica)
	if err != nil {
		return runtime.Exit{}, err
	}
	exit, err := r.execute(ctx, id, command)
	if err == nil && exit.Code == 0 {
		return exit, nil
	}
	if ctx.Err() != nil {
		return runtime.Exit{}, ctx.Err()
	}
	// A container that stops takes the command with it.
	if _, now := r.liveContainer(ctx, owner, replica); errors.Is(now, runtime.ErrReplicaGone) {
		return runtime.Exit{}, now
	}
	if err != nil {
		return runtime.Exit{}, r.failed("run a command in container "+replica, err)
	}
	return exit, nil
}

func (r *Runtime) execute(ctx context.Context, id string, command runtime.Command) (runtime.Exit, error) {
	created, err := r.engine.ExecCreate(ctx, id, client.ExecCreateOptions{
		Cmd: command.Arguments, AttachStdin: len(command.Input) > 0, AttachStdout: true, AttachStderr: true,
	})
	if err != nil {
		return runtime.Exit{}, err
	}
	// The client does not watch ctx while it waits for the upgrade.
	var written output.Tail
	ended := make(chan error, 1)
	go func() { ended <- r.stream(ctx, created.ID, command.Input, &written) }()
	select {
	case err = <-ended:
	case <-ctx.Done():
		err = ctx.Err()
	}
	for ; err == nil; err = clock.Sleep(ctx, firstPoll) {
		result, err := r.engine.ExecInspect(ctx, created.ID, client.ExecInspectOptions{})
		switch {
		case err != nil:
			return runtime.Exit{}, err
		case result.Running:
		case result.ExitCode == 0 && result.PID == 0: // a missing exit code reads as 0
			return runtime.Exit{}, fmt.Errorf("it did not start: %s", cmp.Or(written.String(), "the engine gave no reason"))
		default:
			return runtime.Exit{Code: result.ExitCode, Output: written.String()}, nil
		}
	}
	return runtime.Exit{}, err
}

// stream starts the command, and returns when its output ends. The engine resets a connection
// whose input was not read, so a broken stream is no error: the exit code is what counts.
func (r *Runtime) stream(ctx context.Context, execID string, input []byte, written *output.Tail) error {
	attached, err := r.engine.ExecAttach(ctx, execID, client.ExecAttachOptions{})
	if err != nil {
		return err
	}
	defer attached.Close()
	defer context.AfterFunc(ctx, attached.Close)()
	if len(input) > 0 {
		go func() {
			_, _ = attached.Conn.Write(input)
			_ = attached.CloseWrite()
		}()
	}
	_, _ = stdcopy.StdCopy(written, written, attached.Reader)
	return nil
}

func (r *Runtime) liveContainer(ctx context.Context, owner runtime.Owner, name string) (id string, err error) {
	live, err := r.liveContainers(ctx, owner)
	if found, ok := live[name]; ok {
		return found.ID, nil
	}
	return "", cmp.Or(err, runtime.ErrReplicaGone)
}

// liveContainers includes those that are paused: they will go on with what they knew, so to miss one is a failure.
func (r *Runtime) liveContainers(ctx context.Context, owner runtime.Owner) (map[string]container.Summary, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	containers, err := r.containers(ctx, owner)
	maps.DeleteFunc(containers, func(_ string, found container.Summary) bool {
		return found.State != container.StateRunning && found.State != container.StatePaused
	})
	return containers, err
}
