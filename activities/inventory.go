package activities

import (
	"context"

	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/internal/store"
)

const (
	registerInInventory = "RegisterInInventory"
	registrationKind    = "registration"
)

func inventoryDomain() domain {
	return domain{
		steps: map[string]stepFunc{registerInInventory: (*step).register},
		resources: map[string]resourceKind{
			registrationKind: {"RemoveFromInventory", WorkflowPool, "Remove %s from Inventory", (*step).deregister},
		},
	}
}

func (s *step) register(ctx context.Context) error {
	d, err := s.store.Deployment(ctx, s.operation.DeploymentID)
	if err != nil {
		return err
	}
	return s.registerAs(ctx, d.ServiceTypeID)
}

func (s *step) registrationAs(typeID string) inventory.Registration {
	return inventory.Registration{ServiceID: s.operation.DeploymentID, TypeID: typeID, Owner: s.store.Installation()}
}

// registerAs leaves the first type in the undo log. A removal goes by the id and the owner alone.
func (s *step) registerAs(ctx context.Context, typeID string) error {
	registration := s.registrationAs(typeID)
	_, err := s.create(ctx, creation{kind: registrationKind, name: registration.ServiceID, target: s.site.Inventory.Target(), handle: registration},
		func(ctx context.Context) error { return s.site.Inventory.Register(ctx, registration) })
	return err
}

func (s *step) deregister(ctx context.Context, r store.Resource) error {
	registration, err := handleOf[inventory.Registration](s, r, s.site.Inventory.Target())
	if err != nil {
		return err
	}
	return s.site.Inventory.Deregister(ctx, registration)
}
