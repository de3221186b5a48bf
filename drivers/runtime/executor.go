package runtime

import (
	"context"
	"errors"
)

// Executor is a Runtime that can run a command inside a component's replicas.
type Executor interface {
	// Replicas names the owner's replicas that are running now, sorted. A name
	// stays the same for as long as that replica exists.
	Replicas(ctx context.Context, owner Owner) ([]string, error)

	// Execute runs a command, without a shell, in the component's own container,
	// and waits for it or for ctx. A command that ran and failed is no error.
	Execute(ctx context.Context, owner Owner, replica string, command Command) (Exit, error)
}

// ErrReplicaGone means that the replica is no longer running.
var ErrReplicaGone = errors.New("the replica is no longer running")

// Command is a program with its arguments.
type Command struct {
	Arguments []string
	// Input, unless empty, is the command's standard input. The command need not read it.
	Input []byte
}

// MaxOutputBytes is how much of a command's output is kept.
const MaxOutputBytes = 4096

// Exit is how a command ended.
type Exit struct {
	Code int
	// Output is the end of what it wrote to standard output and standard error.
	Output string
}
