package process

import (
	"context"
	"fmt"
	"slices"

	"github.com/loopwright/loopwright/drivers/internal/proc"
)

// end returns once no process of the replicas is left.
func end(ctx context.Context, replicas ...replica) error {
	return proc.End(ctx, func() ([]proc.Identity, error) { return processesOf(replicas) })
}

// processesOf finds the recorded processes, the members of their groups, and
// any other that carries a replica's mark.
func processesOf(replicas []replica) ([]proc.Identity, error) {
	table, err := proc.Table()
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
		if alive := rec.Process.Running(); rec.Process.PID != 0 {
			// Once the leader is gone its id may be a stranger's, so it takes a second sign.
			leaders[rec.Process.PID] = func(pid int) bool { return alive || proc.WritesTo(pid, r.path("output.log")) }
		}
	}
	var found []proc.Identity
	for _, p := range table {
		belongs, inGroup := leaders[p.Group]
		if !p.Zombie && (inGroup && belongs(p.PID) || slices.ContainsFunc(proc.Environment(p.PID), func(line string) bool { return marks[line] })) {
			found = append(found, p.Identity)
		}
	}
	return found, nil
}
