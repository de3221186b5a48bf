package activities

import (
	"context"

	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/internal/store"
)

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

func (a *Activities) deregister(ctx context.Context, r store.Resource) error {
	registration, err := handleOf[inventory.Registration](a, r, a.site.Inventory.Target())
	if err != nil {
		return err
	}
	return a.site.Inventory.Deregister(ctx, registration)
}
