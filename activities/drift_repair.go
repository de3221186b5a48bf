package activities

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/text"
)

const (
	// maxHeals are under way at once, so that the loss of a whole cluster does not crowd out all other work.
	maxHeals = 100
	// healsRemembered is how far back the pause before a heal is worked out, and longestHealPause its limit.
	healsRemembered  = 16
	longestHealPause = 6 * time.Hour
	// freeHeals may follow one another within an hour, before drift that keeps returning is met with a pause too.
	freeHeals = 3
	// findingsInReason are named in a heal's first event.
	findingsInReason = 5
)

func (a *Activities) endDriftRound(ctx context.Context, began time.Time) (heals int, err error) {
	defer keepAlive(ctx)()
	if a.drift.Repair {
		heals, err = a.repairDrift(ctx, began)
	}
	return heals, errors.Join(err, a.store.EndDriftRound(ctx))
}

func (a *Activities) repairDrift(ctx context.Context, began time.Time) (heals int, err error) {
	// After a restore it may be the record that is out of date, and not the world.
	if hold, err := a.fleet.Hold(ctx); err != nil || hold.Held {
		return 0, err
	}
	room, err := a.roomForHeals(ctx)
	if err != nil {
		return 0, err
	}
	for after := ""; ; {
		page, err := a.store.IdleDrifted(ctx, after, driftPage)
		if err != nil || len(page) == 0 {
			return heals, err
		}
		for _, d := range page {
			if heals >= room {
				return heals, nil
			}
			if queued, err := a.heal(ctx, d, began); err != nil {
				return heals, fmt.Errorf("heal deployment %s: %w", d.ID, err)
			} else if queued {
				heals++
			}
			after = d.ID
		}
	}
}

func (a *Activities) roomForHeals(ctx context.Context) (int, error) {
	workloads, err := a.store.Workloads(ctx, time.Now())
	for _, w := range workloads {
		if w.Kind == store.Heal {
			return maxHeals - w.Count, err
		}
	}
	return maxHeals, err
}

func (a *Activities) heal(ctx context.Context, d store.Idle, began time.Time) (queued bool, err error) {
	rows, err := a.store.Drift(ctx, d.ID, store.DriftKey{}, findingsInReason+1)
	if err != nil || len(rows) == 0 {
		return false, err
	}
	history, err := a.store.Operations(ctx, d.ID, healsRemembered)
	if err != nil || len(history) == 0 {
		return false, err
	}
	// If an operation has run since the round began, the findings may be older than it.
	if last := history[0]; last.ID != d.After || last.FinishedAt.Add(healPause(history, a.drift.Interval)).After(began) {
		return false, nil
	}
	_, err = a.store.AcceptHeal(ctx, d.ID, healReason(rows), store.Request{ID: uuid.NewString(), By: store.BySystem})
	if _, refused := errors.AsType[*store.ConflictError](err); refused || errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

// healPause is how long after the first of these operations, which is the newest, the next heal may come.
func healPause(history []store.Operation, interval time.Duration) time.Duration {
	failed, repeated := 0, 0
	for i, o := range history {
		if o.Kind != store.Heal {
			break
		}
		if o.Status == store.Failed && failed == i {
			failed++
		}
		if o.Request.By == store.BySystem && history[0].FinishedAt.Sub(o.FinishedAt) < time.Hour {
			repeated++
		}
	}
	doublings := max(failed, repeated-freeHeals+1)
	if doublings == 0 {
		return 0
	}
	return min(min(interval, longestHealPause)<<doublings, longestHealPause)
}

func healReason(rows []store.Drift) string {
	var findings []string
	for _, row := range rows[:min(len(rows), findingsInReason)] {
		finding := row.Object + " is " + row.Problem
		if row.Detail != "" {
			finding += " (" + row.Detail + ")"
		}
		findings = append(findings, finding)
	}
	if len(rows) > findingsInReason {
		findings = append(findings, "and more")
	}
	return text.OneLine("Repair drift: "+strings.Join(findings, "; "), maxMessageRunes)
}
