// Package proc finds and ends processes of this machine that outlive the
// controller, and never mistakes a stranger for one because it has the same id.
package proc

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/loopwright/loopwright/internal/clock"
)

// stopGrace is how long a process has between SIGTERM and SIGKILL.
const stopGrace = 5 * time.Second

// Identity tells a process from any later one that gets the same id.
type Identity struct {
	PID   int    `json:"pid"`
	Birth string `json:"birth"`
}

// Entry is a line of the system's process table.
type Entry struct {
	Identity
	Parent, Group int
	Zombie        bool
}

// Running is false for the zero Identity.
func (id Identity) Running() bool {
	if id.PID == 0 {
		return false
	}
	now, err := Inspect(id.PID)
	return err == nil && now.Identity == id && !now.Zombie
}

// Signal does nothing to a process that has ended.
func (id Identity) Signal(signal unix.Signal) error {
	if !id.Running() {
		return nil
	}
	if err := unix.Kill(id.PID, signal); err != nil && !errors.Is(err, unix.ESRCH) {
		return fmt.Errorf("stop process %d: %w", id.PID, err)
	}
	return nil
}

// End asks the processes that find returns to end, and then kills them, until it returns none.
func End(ctx context.Context, find func() ([]Identity, error)) error {
	var stubborn []Identity
	for signal := unix.SIGTERM; ; signal = unix.SIGKILL {
		// Those from the last round may be unrecognisable now that their relatives are gone.
		left, err := find()
		if left = append(left, stubborn...); err != nil || len(left) == 0 {
			return err
		}
		for _, p := range left {
			err = errors.Join(err, p.Signal(signal))
		}
		if err != nil {
			return err
		}
		if stubborn, err = outlast(ctx, left, time.Now().Add(stopGrace)); err != nil {
			return err
		}
	}
}

// outlast waits for processes to end, and returns those still running at the deadline.
func outlast(ctx context.Context, processes []Identity, deadline time.Time) ([]Identity, error) {
	for pause := 5 * time.Millisecond; ; pause = min(pause*3/2, 250*time.Millisecond) {
		processes = slices.DeleteFunc(processes, func(p Identity) bool { return !p.Running() })
		if len(processes) == 0 || time.Now().After(deadline) {
			return processes, nil
		}
		if err := clock.Sleep(ctx, pause); err != nil {
			return nil, fmt.Errorf("process %d is still running: %w", processes[0].PID, err)
		}
	}
}
