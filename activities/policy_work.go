package activities

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"go.temporal.io/sdk/activity"

	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/internal/requestid"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/text"
)

// These are short steps in the store, meant to run as local activities.
const (
	// BeginCatchUp has everything checked against the policy engine.
	BeginCatchUp = "BeginCatchUp"
	// ClaimPolicyWork takes the ids of the batches that are running, and returns a PolicyRound.
	ClaimPolicyWork = "ClaimPolicyWork"
)

// PolicyRound is the policy work to start now.
type PolicyRound struct {
	Batches []PolicyBatch `json:"batches,omitempty"`
	// Waiting is true if more falls due, after Wait.
	Waiting bool          `json:"waiting,omitempty"`
	Wait    time.Duration `json:"wait,omitempty"`
}

// PolicyBatch is one activity to run. It takes ID, and returns a Tally.
type PolicyBatch struct {
	ID       int64  `json:"id"`
	Activity string `json:"activity"`
	Pool     string `json:"pool"`
	Title    string `json:"title"`
}

type policyWorkKind struct {
	activity, pool string
	// title has one verb, for the subjects.
	title string
	run   func(*Activities, context.Context, int64) (Tally, error)
}

func policyWork() map[delivery.Kind]policyWorkKind {
	return map[delivery.Kind]policyWorkKind{
		delivery.Look:   {"LookUpPolicies", PolicyPool, "Look up %s", (*Activities).lookUp},
		delivery.Search: {"SearchPolicies", PolicyPool, "Search for what matches filter %s", (*Activities).search},
		delivery.Write:  {"WritePolicies", PolicyPool, "Write the policies of %s", (*Activities).writePolicies},
		delivery.Script: {"RunPolicyScripts", PolicyPool, "Run the policy script of %s", (*Activities).runScripts},
	}
}

func (a *Activities) claimPolicyWork(ctx context.Context, running []int64) (PolicyRound, error) {
	claimed, err := a.ledger.Claim(ctx, running)
	round := PolicyRound{Waiting: !claimed.Next.IsZero()}
	if round.Waiting {
		round.Wait = max(time.Until(claimed.Next), 0)
	}
	kinds := policyWork()
	for _, batch := range claimed.Batches {
		const maxNameRunes = 48
		subjects := text.OneLine(batch.Subjects[0], maxNameRunes)
		if others := len(batch.Subjects) - 1; others > 0 {
			subjects += fmt.Sprintf(" and %d more", others)
		}
		kind := kinds[batch.Kind]
		if batch.Pool != "" { // the scripts of components that have not been started are only put off
			kind.pool = a.presentPool(batch.Pool)
		}
		title := newStep(kind.activity, kind.pool, store.Instance{}, kind.title, subjects).Title
		round.Batches = append(round.Batches, PolicyBatch{ID: batch.ID, Activity: kind.activity, Pool: kind.pool, Title: title})
	}
	return round, err
}

func (a *Activities) asPolicyActivity(run func(*Activities, context.Context, int64) (Tally, error)) func(context.Context, int64) (Tally, error) {
	return func(ctx context.Context, batch int64) (Tally, error) {
		defer keepAlive(ctx)()
		tally, err := run(a, requestid.With(ctx, uuid.NewString()), batch)
		if tally.Failed > 0 && ctx.Err() == nil {
			activity.GetLogger(ctx).Warn("some policy work failed; /api/v1/policy-delivery has the details", "failed", tally.Failed, "example", tally.Example)
		}
		return tally, err
	}
}
