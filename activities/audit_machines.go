package activities

import (
	"context"
	"errors"
	"time"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/internal/audit"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/store"
)

// auditCloud sees what a sweep does, but at once, and without touching the sweep's own count of time.
func (s *step) auditCloud(ctx context.Context, name string) (audit.System, error) {
	c, err := s.site.Clouds.Open(ctx, name, &s.secrets)
	if err != nil {
		return audit.System{}, err
	}
	target, err := ask(ctx, s, c.Target)
	list := objectsOf(c.List, func(id string) audit.Object {
		return audit.Object{
			IDs: []string{id}, Name: "machine " + id, Origin: audit.Ours,
			Remove: func(ctx context.Context) error { return s.releaseStray(ctx, c, id) },
		}
	})
	return audit.System{
		Family: machineKind, Target: target,
		List: func(ctx context.Context) ([]audit.Object, error) {
			machines, err := list(ctx)
			if err != nil {
				return nil, err
			}
			return machines, s.nameHolders(ctx, machines)
		},
		Records: func(ctx context.Context) ([]audit.Record, error) { return s.machineRecords(ctx, name) },
	}, err
}

// nameHolders relies on a machine's record outliving its release, be that by an abandon.
func (s *step) nameHolders(ctx context.Context, machines []audit.Object) error {
	for i := range machines {
		m, err := s.fleet.Machine(ctx, machines[i].IDs[0])
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		if machines[i].DeploymentID = m.DeploymentID; m.State == fleet.Released {
			machines[i].Detail = "the record has it as released: " + m.Cause
		}
	}
	return nil
}

// machineRecords has those of every cloud, since two may be one account.
func (s *step) machineRecords(ctx context.Context, cloudName string) (records []audit.Record, err error) {
	held, err := s.fleet.Held(ctx)
	for _, m := range held {
		records = append(records, audit.Record{
			ID: m.ID, Name: "machine " + m.ID, Detail: "it is " + label(m.Instance), DeploymentID: m.DeploymentID,
			Due:  m.Cloud == cloudName && m.State == fleet.Ready && time.Now().After(m.VisibleBy),
			Gone: func(ctx context.Context) (bool, error) { return s.machineIsGone(ctx, m) },
		})
	}
	return records, err
}

func (s *step) machineIsGone(ctx context.Context, m fleet.Machine) (bool, error) {
	c, _, err := s.cloudOf(ctx, m)
	if err != nil {
		return false, err
	}
	found, err := s.findMachine(ctx, c, m)
	return found.State == cloud.Absent || found.State == cloud.Failed, err
}
