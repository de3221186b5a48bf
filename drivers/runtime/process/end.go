package process

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// stopGrace is how long a process has between SIGTERM and SIGKILL.
const stopGrace = 5 * time.Second

// identity tells a process from any later one that gets the same id.
type identity struct {
	PID   int    `json:"pid"`
	Birth string `json:"birth"`
}

// entry is a line of the system's process table.
type entry struct {
	identity
	group  int
	zombie bool
}

func (id identity) running() bool {
	if id.PID == 0 {
		return false
	}
	now, err := inspect(id.PID)
	return err == nil && now.identity == id && !now.zombie
}

// end returns once no process of the replicas is left.
func end(ctx context.Context, replicas ...replica) error {
	var stubborn []identity
	for signal := unix.SIGTERM; ; signal = unix.SIGKILL {
		// Those from the last round may be unrecognisable now that their group's leader is gone.
		left, err := processesOf(replicas)
		if left = append(left, stubborn...); err != nil || len(left) == 0 {
			return err
		}
		if err := send(left, signal); err != nil {
			return err
		}
		if stubborn, err = outlast(ctx, left, time.Now().Add(stopGrace)); err != nil {
			return err
		}
	}
}

func send(processes []identity, signal unix.Signal) error {
	for _, p := range processes {
		if err := unix.Kill(p.PID, signal); err != nil && !errors.Is(err, unix.ESRCH) {
			return fmt.Errorf("stop process %d: %w", p.PID, err)
		}
	}
	return nil
}

// outlast waits for processes to end, and returns those still running at the deadline.
func outlast(ctx context.Context, processes []identity, deadline time.Time) ([]identity, error) {
	for range polls(ctx) {
		processes = slices.DeleteFunc(processes, func(p identity) bool { return !p.running() })
		if len(processes) == 0 || time.Now().After(deadline) {
			return processes, nil
		}
	}
	return nil, fmt.Errorf("process %d is still running: %w", processes[0].PID, ctx.Err())
}

// processesOf finds the recorded processes, the members of their groups, and
// any other that carries a replica's mark.
func processesOf(replicas []replica) ([]identity, error) {
	table, err := processTable()
	if err != nil {
		return nil, fmt.Errorf("list processes: %w", err)
	}
	leaders, marks := map[int]func(pid int) bool{}, map[string]bool{}
	for _, r := range replicas {
		rec, err := r.load()
		if err != nil {
			return nil, err
		}
		marks[r.mark] = true
		if alive := rec.Process.running(); rec.Process.PID != 0 {
			// Once the leader is gone its id may be a stranger's, so it takes a second sign.
			leaders[rec.Process.PID] = func(pid int) bool { return alive || writesTo(pid, r.path("output.log")) }
		}
	}
	var found []identity
	for _, p := range table {
		belongs, inGroup := leaders[p.group]
		if !p.zombie && (inGroup && belongs(p.PID) || slices.ContainsFunc(environmentOf(p.PID), func(line string) bool { return marks[line] })) {
			found = append(found, p.identity)
		}
	}
	return found, nil
}
