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
	registration := inventory.Registration{ServiceID: d.ID, TypeID: d.ServiceTypeID, Owner: s.store.Installation()}
	_, err = s.create(ctx, creation{kind: registrationKind, name: d.ID, target: s.site.Inventory.Target(), handle: registration},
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
