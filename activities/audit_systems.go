package activities

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/audit"
	"github.com/loopwright/loopwright/internal/wire"
)

// auditable is a system that can be listed. Its name is the same in every process, but only its pool's workers can open it.
type auditable struct {
	name, pool string
	open       func(*step, context.Context) (audit.System, error)
}

func (a *Activities) auditables(ctx context.Context) ([]auditable, error) {
	all, err := a.auditableRuntimes(ctx)
	all = append(all,
		auditable{"key-value store", WorkflowPool, (*step).auditKeys},
		auditable{"service catalog", WorkflowPool, (*step).auditCatalog},
		auditable{"Inventory", WorkflowPool, (*step).auditInventory},
		auditable{"shares and capacity", WorkflowPool, (*step).auditShares},
	)
	for _, name := range a.site.Clouds.Names() {
		all = append(all, auditable{"cloud " + name, a.cloudPool(MachinePool, name), func(s *step, ctx context.Context) (audit.System, error) {
			return s.auditCloud(ctx, name)
		}})
	}
	for _, server := range a.site.Postgres {
		all = append(all, auditable{"PostgreSQL " + server.Name.String(), ServicePool, func(s *step, _ context.Context) (audit.System, error) {
			return s.auditDatabases(server), nil
		}})
	}
	if a.site.DMaaP != nil {
		all = append(all, auditable{"DMaaP", ServicePool, (*step).auditDMaaP})
	}
	return all, err
}

func (a *Activities) auditableRuntimes(ctx context.Context) (all []auditable, err error) {
	runtimes := a.site.Runtimes
	add := func(name string, at placement) {
		all = append(all, auditable{name, at.pool, func(s *step, _ context.Context) (audit.System, error) { return s.auditRuntime(at.host) }})
	}
	for _, location := range slices.Sorted(maps.Keys(runtimes.Clusters)) {
		if location != "" { // the default cluster's second name
			add("Kubernetes "+location, placed(runtimes.Clusters[location], runtimes.ClusterPools[location]))
		}
	}
	var named []runtime.Runtime
	for _, name := range slices.Sorted(maps.Keys(runtimes.Docker.Named)) {
		add("Docker "+name, runtimes.Docker.Named[name].placement())
		named = append(named, runtimes.Docker.Named[name].Runtime)
	}
	if runtimes.Local != nil {
		add("local processes", placed(runtimes.Local, RuntimePool))
	}
	if runtimes.Docker.Discovered == nil {
		return all, nil
	}
	targets, err := a.audits.Targets(ctx, componentKind)
	for _, target := range targets {
		isNamed := slices.ContainsFunc(named, func(host runtime.Runtime) bool { return a.sameTarget(target, host.Target()) })
		if host, found := runtimes.Docker.Discovered.Recall(cmp.Or(a.settings.Moved[target], target)); found && !isNamed {
			add("discovered "+target, placed(host, RuntimePool))
		}
	}
	return all, err
}

// beyondAudit lists the site's systems that cannot be compared.
func (a *Activities) beyondAudit() (systems []wire.AuditedSystem) {
	if len(a.site.Clouds.Names()) > 0 {
		systems = append(systems, skipped("software and containers on machines", "an audit logs in to no machine; what is on one goes when that is released"))
	}
	if a.site.Runtimes.Docker.Discovered != nil {
		systems = append(systems, skipped("other discovered Docker hosts", "only those on which a deployment has a component are known"))
	}
	if a.site.Controllers.AllowsAny() {
		systems = append(systems, skipped("providers' controllers", "a controller has no way to list what it was asked to make"))
	}
	return systems
}

func skipped(name, why string) wire.AuditedSystem {
	return wire.AuditedSystem{Name: name, Status: audit.Skipped, Detail: why}
}

func (s *step) openForAudit(ctx context.Context, name string) (audit.System, error) {
	all, err := s.auditables(ctx)
	if err != nil {
		return audit.System{}, err
	}
	for _, system := range all {
		if system.name == name && system.pool == ownPool(ctx) {
			return system.open(s, ctx)
		}
	}
	return audit.System{}, errors.New("the worker does not know it: give all workers the same configuration")
}

// recordsOf reads the entries of a kind. One for another target is never due here, but holds its object all
// the same, since two targets can be two spellings of one system.
func recordsOf[H any](s *step, kind, target string, describe func(context.Context, audit.Entry, H) (audit.Record, error)) func(context.Context) ([]audit.Record, error) {
	return func(ctx context.Context) ([]audit.Record, error) {
		entries, err := s.audits.Entries(ctx, kind)
		if err != nil {
			return nil, err
		}
		records := make([]audit.Record, len(entries))
		for i, e := range entries {
			var handle H
			if err := json.Unmarshal(e.Handle, &handle); err != nil {
				return nil, fmt.Errorf("%s %s of %s: %w", kind, e.Name, e.DeploymentID, err)
			}
			r, err := describe(ctx, e, handle)
			if err != nil {
				return nil, err
			}
			r.DeploymentID, r.Abandoned, r.Borrowed = e.DeploymentID, e.Abandoned, e.Borrowed
			r.Due = e.Due && s.sameTarget(e.Target, target)
			records[i] = r
		}
		return records, nil
	}
}

// objectsOf describes all that a call lists.
func objectsOf[T any](list func(context.Context) ([]T, error), describe func(T) audit.Object) func(context.Context) ([]audit.Object, error) {
	return func(ctx context.Context) ([]audit.Object, error) {
		listed, err := list(ctx)
		objects := make([]audit.Object, len(listed))
		for i, item := range listed {
			objects[i] = describe(item)
		}
		return objects, err
	}
}

// removal gives a call the time that an undo would.
func removal(remove func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, removeTimeout)
		defer cancel()
		return remove(ctx)
	}
}

func originBy(marked bool) audit.Origin {
	if marked {
		return audit.Ours
	}
	return audit.Foreign
}
