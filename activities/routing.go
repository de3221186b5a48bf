package activities

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/loopwright/loopwright/internal/clouds"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/store"
)

// HandedBack is the type of the error with which a step asks its workflow to issue it again. Its detail is a HandBack.
const HandedBack = "HandedBack"

// HandBack says how a step goes on.
type HandBack struct {
	// Attempt is the one that was given up. It does not count.
	Attempt int32  `json:"attempt"`
	Pool    string `json:"pool"`
}

// GiveUp hands the running step back to its own pool.
func GiveUp(ctx context.Context, why string) error { return handBack(ctx, ownPool(ctx), why) }

func handBack(ctx context.Context, pool, why string) error {
	return temporal.NewApplicationErrorWithOptions(why, HandedBack, temporal.ApplicationErrorOptions{
		Details: []any{HandBack{Attempt: activity.GetInfo(ctx).Attempt, Pool: pool}}, Category: temporal.ApplicationErrorCategoryBenign,
	})
}

// handBackIn returns the hand-back that err wraps, or nil.
func handBackIn(err error) error {
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok && failure.Type() == HandedBack {
		return failure
	}
	return nil
}

func ownPool(ctx context.Context) string { return activity.GetInfo(ctx).TaskQueue }

// belongsTo passes the running step on, unless it is in the given pool. No other's workers need have the credentials.
func belongsTo(ctx context.Context, pool string) error {
	if pool == ownPool(ctx) {
		return nil
	}
	return handBack(ctx, pool, "it is for a worker of pool "+pool)
}

// cloudPool returns a cloud's own MachinePool or SSHPool, if it has such.
func (p *Planner) cloudPool(family, cloud string) string {
	return p.site.Clouds.Settings[cloud].Pool(family, cloud)
}

// sshPool reaches the machine that the draft's node is on.
func (d *draft) sshPool() string {
	if d.node.Machine == "" {
		return SSHPool
	}
	machine, _ := nodes.DecodeMachine(d.nodes[d.node.Machine]) // that node's own draft reports its problems
	return d.cloudPool(SSHPool, machine.Cloud)
}

// presentPool returns the pool that stands for one in which a component was started. If there
// is none, the default pool has to find the component's runtime or say what is amiss.
func (a *Activities) presentPool(recorded string) string {
	if pool := cmp.Or(a.settings.Moved[recorded], recorded); slices.Contains(a.pools, pool) {
		return pool
	}
	return RuntimePool
}

// undoPool returns the pool of the place where a resource was made.
func (a *Activities) undoPool(ctx context.Context, r store.Resource) (string, error) {
	if machineID, found := clouds.MachineOf(r.Target); found {
		m, err := a.fleet.Machine(ctx, machineID)
		if errors.Is(err, store.ErrNotFound) {
			return SSHPool, nil
		}
		return a.cloudPool(SSHPool, m.Cloud), err
	}
	switch r.Kind {
	case machineKind:
		return a.cloudPool(MachinePool, strings.TrimPrefix(r.Target, "cloud ")), nil
	case componentKind, store.MarkKind(componentKind):
		return a.presentPool(r.Pool), nil
	}
	return a.known.resources[r.Kind].pool, nil
}

// ListCloudPools is meant to run as a local activity. It returns a CloudPools for each cloud, by name.
const ListCloudPools = "ListCloudPools"

// CloudPools are those that call a cloud, and its machines.
type CloudPools struct {
	Cloud    string `json:"cloud,omitempty"`
	Machines string `json:"machines,omitempty"`
	SSH      string `json:"ssh,omitempty"`
}

func (p *Planner) poolsOf(cloud string) CloudPools {
	return CloudPools{Cloud: cloud, Machines: p.cloudPool(MachinePool, cloud), SSH: p.cloudPool(SSHPool, cloud)}
}

func (a *Activities) listCloudPools(context.Context) (all []CloudPools, _ error) {
	for _, cloud := range a.site.Clouds.Names() {
		all = append(all, a.poolsOf(cloud))
	}
	return all, nil
}
