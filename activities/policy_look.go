package activities

import (
	"context"
	"errors"

	"go.temporal.io/sdk/activity"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/internal/delivery"
)

// lookUp asks the engine about each policy by itself, so that one that is broken spoils no other.
func (a *Activities) lookUp(ctx context.Context, batch int64) (Tally, error) {
	ids, err := a.ledger.Subjects(ctx, batch)
	if err != nil {
		return Tally{}, err
	}
	return fanOut(ctx, ids, len(ids), a.sight, func(sightings []delivery.Sighting) error {
		alerts, err := a.ledger.Looked(ctx, batch, sightings)
		for _, alert := range alerts {
			activity.GetLogger(ctx).Warn(advice(alert.Doubt), "policy", alert.ID)
		}
		return err
	})
}

func (a *Activities) sight(ctx context.Context, id string) (delivery.Sighting, error) {
	ctx, cancel := context.WithTimeout(ctx, a.settings.CallTimeout)
	defer cancel()
	found, err := a.site.Policies.Latest(ctx, id)
	sighting := delivery.Sighting{ID: id, Policy: found, Err: err}
	if errors.Is(err, policy.ErrNotFound) {
		return sighting, nil
	}
	return sighting, err
}

func advice(doubt delivery.Doubt) string {
	if doubt == delivery.Unusable {
		return "the newest version of a policy has no config, so components keep what they hold; correct it in the engine"
	}
	return "a policy is missing from the engine, but no removal was announced, so components keep it; " +
		"if it is gone for good, POST /api/v1/policies/{id}/confirm-removal"
}

func (a *Activities) search(ctx context.Context, batch int64) (Tally, error) {
	queries, err := a.ledger.Queries(ctx, batch)
	if err != nil {
		return Tally{}, err
	}
	return fanOut(ctx, queries, len(queries), a.find, func(findings []delivery.Finding) error { return a.ledger.Searched(ctx, batch, findings) })
}

func (a *Activities) find(ctx context.Context, query delivery.Query) (delivery.Finding, error) {
	ctx, cancel := context.WithTimeout(ctx, a.settings.CallTimeout)
	defer cancel()
	matches, err := a.site.Policies.Matching(ctx, query.Filter)
	finding := delivery.Finding{ID: query.ID, Err: err}
	for _, match := range matches {
		finding.PolicyIDs = append(finding.PolicyIDs, match.ID)
	}
	return finding, err
}
