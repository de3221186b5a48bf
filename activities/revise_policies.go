package activities

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/store"
)

// deliveryPatience is how long one attempt waits for policies. It outlasts the default grace of a doubt.
const deliveryPatience = time.Minute

// awaitPolicies returns once a component's keys hold the policies that it follows, and no others,
// since it may be restarted next. It has them delivered again if they have drifted.
func (s *step) awaitPolicies(ctx context.Context, settings kv.Settings, subscription delivery.Subscription) error {
	expected := slices.Sorted(maps.Keys(subscription.Published))
	for asked, deadline := false, time.Now().Add(deliveryPatience); ; {
		account, err := s.ledger.Account(ctx, settings.Name, expected...)
		if err != nil || account.Held == nil {
			return err
		}
		if !account.Urgent && account.Unconfirmed == "" {
			if done, err := s.settlePolicies(ctx, settings, account, asked); done || err != nil {
				return err
			}
			asked = true
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("its policies have not been delivered: %s",
				cmp.Or(account.Unconfirmed, account.Problem, "check that a worker of the policy pool is running"))
		}
		if err := clock.Sleep(ctx, storePollInterval); err != nil {
			return err
		}
	}
}

// settlePolicies asks for a write unless the keys are right. Once it has asked, it leaves one that fails to the ledger's own pace.
func (s *step) settlePolicies(ctx context.Context, settings kv.Settings, account delivery.Account, asked bool) (done bool, err error) {
	if asked && account.Queued && account.Problem != "" {
		return false, nil
	}
	differences, err := s.inspectPolicies(ctx, settings, account.Held)
	switch {
	case err != nil:
		return false, err
	case len(differences)+len(account.Surplus) > 0:
	case len(account.Lacking) == 0:
		if asked {
			s.report(ctx, store.Info, "Delivered the policies of "+settings.Name+" again")
		}
		return true, nil
	case asked && account.Problem != "": // the write has left out what is too large, and another would too
		if s.operation.Kind == store.Heal || s.operation.Stage == store.Restoring {
			return true, s.warn(ctx, "%s", account.Problem)
		}
		return true, fault.Permanentf("%s", account.Problem)
	}
	return false, s.ledger.Redeliver(ctx, settings.Name)
}
