package activities

import (
	"context"
	"fmt"
	"strings"

	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/audit"
)

func (s *step) auditRuntime(host runtime.Runtime) (audit.System, error) {
	keeper, ok := host.(runtime.Keeper)
	if !ok {
		return audit.System{}, fmt.Errorf("this worker cannot list what runs on %s", host.Target())
	}
	list := func(ctx context.Context) ([]runtime.Owned, error) { return keeper.Owned(ctx, s.installation) }
	return audit.System{
		Family: componentKind, Target: host.Target(),
		List: objectsOf(list, func(o runtime.Owned) audit.Object {
			return audit.Object{
				IDs: []string{o.Owner.ID}, Name: strings.Join(o.Objects, ", "), DeploymentID: o.Owner.Deployment, Origin: originBy(o.Owner.Installation == s.installation),
				Remove: removal(func(ctx context.Context) error { return host.Remove(ctx, o.Owner) }),
			}
		}),
		Records: recordsOf(s, componentKind, host.Target(), func(_ context.Context, e audit.Entry, owner runtime.Owner) (audit.Record, error) {
			return audit.Record{ID: owner.ID, Name: "component " + label(e.Instance)}, nil
		}),
	}, nil
}

func (s *step) auditKeys(context.Context) (audit.System, error) {
	keys := s.site.KV
	id := func(name string, mark uint64) string { return fmt.Sprintf("%d %s", mark, name) }
	return audit.System{
		Family: configurationKind, Target: keys.Target(),
		List: objectsOf(keys.Marked, func(m kv.Marked) audit.Object {
			return audit.Object{
				IDs: []string{id(m.Name, m.Mark)}, Name: "keys of " + m.Name, Origin: originBy(m.MayBeOf(s.installation)),
				Remove: removal(func(ctx context.Context) error { return keys.RemoveMarked(ctx, m) }),
			}
		}),
		Records: recordsOf(s, configurationKind, keys.Target(), func(_ context.Context, _ audit.Entry, claim kv.Claim) (audit.Record, error) {
			return audit.Record{
				ID: id(claim.Name, kv.MarkOf(claim.Owner)), Name: "keys of " + claim.Name,
				Gone: func(ctx context.Context) (bool, error) { return s.hasNoKeys(ctx, claim.Name) },
			}, nil
		}),
	}, nil
}

// hasNoKeys looks past marks, since a key that an operator writes again loses its own.
func (s *step) hasNoKeys(ctx context.Context, name string) (bool, error) {
	found, err := ask(ctx, s, func(ctx context.Context) (kv.Snapshot, error) { return s.site.KV.Read(ctx, name) })
	return found.Config == nil, err
}

func (s *step) auditCatalog(context.Context) (audit.System, error) {
	catalog := s.site.KV
	return audit.System{
		Family: catalogEntryKind, Target: catalog.Target(),
		List: objectsOf(catalog.Owners, func(service kv.Service) audit.Object {
			return audit.Object{
				IDs: []string{service.Owner}, Name: "service " + service.Name, Origin: originBy(service.MayBeOf(s.installation)),
				Remove: removal(func(ctx context.Context) error { return catalog.Deregister(ctx, service.Owner) }),
			}
		}),
		Records: recordsOf(s, catalogEntryKind, catalog.Target(), func(_ context.Context, e audit.Entry, owner string) (audit.Record, error) {
			return audit.Record{ID: owner, Name: "service of " + e.Name}, nil
		}),
	}, nil
}

func (s *step) auditInventory(context.Context) (audit.System, error) {
	services := s.site.Inventory
	list := func(ctx context.Context) ([]inventory.Registration, error) {
		return services.Registered(ctx, s.installation)
	}
	return audit.System{
		Family: registrationKind, Target: services.Target(),
		List: objectsOf(list, func(r inventory.Registration) audit.Object {
			return audit.Object{
				IDs: []string{r.ServiceID}, Name: "service " + r.ServiceID, DeploymentID: r.ServiceID, Origin: originBy(r.Owner == s.installation),
				Remove: removal(func(ctx context.Context) error { return services.Deregister(ctx, r) }),
			}
		}),
		Records: recordsOf(s, registrationKind, services.Target(), func(_ context.Context, _ audit.Entry, r inventory.Registration) (audit.Record, error) {
			return audit.Record{ID: r.ServiceID, Name: "service " + r.ServiceID}, nil
		}),
	}, nil
}
