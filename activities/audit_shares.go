package activities

import (
	"context"
	"fmt"
	"slices"

	"github.com/loopwright/loopwright/internal/audit"
	"github.com/loopwright/loopwright/internal/store"
)

// auditShares checks the store against itself: shares against the undo logs, and each offer's sums against its shares.
func (s *step) auditShares(context.Context) (audit.System, error) {
	shares := objectsOf(s.audits.Shares, func(share audit.Share) audit.Object {
		holder := holderID(share.Incarnation, share.Instance)
		return audit.Object{
			IDs: []string{holder + " " + share.Need, holder}, DeploymentID: share.DeploymentID, Origin: audit.Ours,
			Name: fmt.Sprintf("share of %s for %s of %s", share.Provider, share.Need, label(share.Instance)),
			Remove: func(ctx context.Context) error {
				return s.store.GiveBack(ctx, share.Incarnation, share.Instance, share.Need)
			},
		}
	})
	entries := recordsOf(s, shareKind, "", func(_ context.Context, e audit.Entry, _ any) (audit.Record, error) {
		return audit.Record{ID: holderID(e.Incarnation, e.Instance), Name: "share of " + e.Name}, nil
	})
	return audit.System{
		Family: shareKind,
		List: func(ctx context.Context) ([]audit.Object, error) {
			held, err := shares(ctx)
			if err != nil {
				return nil, err
			}
			excess, _, err := s.miscounts(ctx)
			return slices.Concat(held, excess), err
		},
		Records: func(ctx context.Context) ([]audit.Record, error) {
			logged, err := entries(ctx)
			if err != nil {
				return nil, err
			}
			_, shortfall, err := s.miscounts(ctx)
			return slices.Concat(logged, shortfall), err
		},
	}, nil
}

func holderID(incarnation string, of store.Instance) string {
	return fmt.Sprintf("%s %q %d", incarnation, of.Node, of.Number)
}

// miscounts takes capacity that no share holds for a leak, and shares that a sum leaves out for a loss.
func (s *step) miscounts(ctx context.Context) (excess []audit.Object, shortfall []audit.Record, err error) {
	wrong, err := s.audits.Miscounts(ctx)
	for _, m := range wrong {
		id, name := fmt.Sprintf("offer %q %q", m.Provider, m.Offer), fmt.Sprintf("capacity of offer %s of %s", m.Offer, m.Provider)
		detail := fmt.Sprintf("it counts %d as used by %d, but %d shares add up to %d", m.Used, m.Consumers, m.Shares, m.Amount)
		if !m.TooHigh() {
			shortfall = append(shortfall, audit.Record{ID: id, Name: name, Detail: detail, Due: true})
			continue
		}
		excess = append(excess, audit.Object{
			IDs: []string{id}, Name: name, Detail: detail, Origin: audit.Ours,
			Remove: func(ctx context.Context) error { return s.audits.Recount(ctx, m.Provider, m.Offer) },
		})
	}
	return excess, shortfall, err
}
