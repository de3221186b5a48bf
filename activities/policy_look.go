package activities

import (
	"context"
	"errors"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/log"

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
		news, err := a.ledger.Looked(ctx, batch, sightings)
		for _, n := range news {
			announce(activity.GetLogger(ctx), n)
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

func announce(logger log.Logger, n delivery.News) {
	switch {
	case n.Doubt == delivery.Unusable:
		logger.Warn("the newest version of a policy has no config, so components keep what they hold; correct it in the engine", "policy", n.ID)
	case n.Doubt == delivery.Missing:
		logger.Warn("a policy is missing from the engine, but no removal was announced, so components keep it; "+
			"if it is gone for good, POST /api/v1/policies/{id}/confirm-removal", "policy", n.ID)
	case n.Revision == "":
		logger.Info("taking a removed policy from its components", "policy", n.ID)
	default:
		logger.Info("delivering a changed policy", "policy", n.ID, "version", n.Version, "revision", n.Revision)
	}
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
