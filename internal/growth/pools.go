package growth

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/store"
)

const maxWorkers = 100

var usableName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`)

// Wish is what a pool of workers is to be. For a pool that exists, Count is enough.
type Wish struct {
	Machines
	Worker
}

// Pool is some machines that each run a worker.
type Pool struct {
	Name string `json:"name"`
	Wish
	DeploymentID string      `json:"deployment_id"`
	State        store.State `json:"state"`
	// OperationID is that of the change which is under way, if one is.
	OperationID string `json:"operation_id,omitempty"`
	// Workers holds, for each machine that is not released, the name that Temporal knows its worker by.
	Workers []string `json:"workers"`
}

// Pools returns them all, by name.
func (k Keeper) Pools(ctx context.Context) ([]Pool, error) {
	ids, err := k.Desk.Store.TakenIDs(ctx, "")
	if err != nil {
		return nil, err
	}
	pools := []Pool{}
	for _, id := range ids {
		name, isPool := strings.CutPrefix(id, poolPrefix)
		if !isPool {
			continue
		}
		if pool, err := k.pool(ctx, name); err == nil {
			pools = append(pools, pool)
		} else if !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
	}
	return pools, nil
}

func (k Keeper) pool(ctx context.Context, name string) (Pool, error) {
	found, err := k.find(ctx, poolPrefix+name)
	if err != nil {
		return Pool{}, err
	}
	pool := Pool{Name: name, Wish: Wish{found.Machines, *found.Worker}, DeploymentID: found.ID, State: found.State, Workers: []string{}}
	if found.last.Status == store.Processing {
		pool.OperationID = found.last.ID
	}
	machines, err := k.machinesOf(ctx, name)
	for _, m := range machines {
		pool.Workers = append(pool.Workers, identityOf(m))
	}
	return pool, err
}

func (k Keeper) machinesOf(ctx context.Context, name string) ([]fleet.Machine, error) {
	machines, err := k.Fleet.List(ctx, fleet.Query{DeploymentID: poolPrefix + name, Limit: maxWorkers})
	slices.SortFunc(machines, func(a, b fleet.Machine) int { return a.Number - b.Number })
	return machines, err
}

// Scale makes a pool, resizes it, or with a count of 0 removes it. It returns admission.ErrNoChange if all is as wished.
func (k Keeper) Scale(ctx context.Context, name string, wish Wish) (none store.Operation, err error) {
	if !usableName.MatchString(name) {
		return none, refuse(admission.Invalid, "a pool's name must be 1 to 63 letters, digits, dots, hyphens and underscores, and start with a letter or digit")
	}
	if wish.Count < 0 || wish.Count > maxWorkers {
		return none, refuse(admission.Invalid, "count must be from 0 to %d", maxWorkers)
	}
	wish.Pools = slices.Compact(slices.Sorted(slices.Values(wish.Pools)))
	pool, err := k.pool(ctx, name)
	switch {
	case errors.Is(err, store.ErrNotFound) && wish.Count == 0:
		return none, admission.ErrNoChange
	case errors.Is(err, store.ErrNotFound):
		return k.establish(ctx, name, wish)
	case err != nil:
		return none, err
	case !wish.fits(pool.Wish):
		return none, refuse(admission.Conflict, "pool %s works for %s on template %s of cloud %s, and only its count can change: start another pool, then remove this one",
			name, strings.Join(pool.Pools, ","), pool.Template, pool.Cloud)
	}
	if err := k.checkSomeoneStays(ctx, pool, wish.Count); err != nil {
		return none, err
	}
	if wish.Count == 0 {
		return k.Desk.Uninstall(ctx, pool.DeploymentID)
	}
	return k.Desk.Resize(ctx, admission.Resize{DeploymentID: pool.DeploymentID, Node: machineNode, Machines: wish.Count, Reason: "by request"})
}

func (w Wish) fits(pool Wish) bool {
	return cmp.Or(w.Cloud, pool.Cloud) == pool.Cloud && cmp.Or(w.Template, pool.Template) == pool.Template &&
		(len(w.Pools) == 0 || slices.Equal(w.Pools, pool.Pools))
}

func (k Keeper) establish(ctx context.Context, name string, wish Wish) (none store.Operation, err error) {
	settings := k.Source.Settings
	known := settings.Pools()
	unknown := slices.DeleteFunc(slices.Clone(wish.Pools), func(pool string) bool { return slices.Contains(known, pool) })
	switch {
	case settings.Database == nil || settings.Temporal == nil || settings.Secrets.KeyFile == "":
		return none, refuse(admission.Conflict, "workers on other machines share the store, Temporal and the secret key: set database, temporal and secrets.key_file in the server's configuration")
	case wish.Cloud == "" || wish.Template == "" || len(wish.Pools) == 0:
		return none, refuse(admission.Invalid, "there is no pool %s yet, so its cloud, template and pools must be given", name)
	case len(unknown) > 0:
		return none, refuse(admission.Invalid, "there is no pool %.80q to work for: the pools are %s", unknown[0], strings.Join(known, ", "))
	}
	planned, err := wish.plan(Role{Worker: &wish.Worker})
	if err != nil {
		return none, err
	}
	return k.Desk.InstallOwn(ctx, poolPrefix+name, planned)
}

// checkSomeoneStays refuses to drain the last workers of a pool that releasing their machines needs.
func (k Keeper) checkSomeoneStays(ctx context.Context, pool Pool, count int) error {
	if count > 0 {
		return nil // those that stay work for the same pools
	}
	// Temporal also remembers the pool's earlier workers.
	ours := regexp.MustCompile(`^` + regexp.QuoteMeta(pool.Name) + `-\d+@[0-9a-f]{12}$`)
	account := k.Source.Settings.Clouds[pool.Cloud]
	for _, needed := range []string{config.WorkflowPool, account.Pool(config.MachinePool, pool.Cloud), account.Pool(config.SSHPool, pool.Cloud)} {
		if !slices.Contains(pool.Pools, needed) {
			continue
		}
		pollers, err := k.Source.Pollers(ctx, needed)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(pollers, func(identity string) bool { return !ours.MatchString(identity) }) {
			return refuse(admission.Conflict, "once pool %s is drained, nobody would be left to release its machines: first start another worker for %s", pool.Name, needed)
		}
	}
	return nil
}
