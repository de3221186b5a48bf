package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/wire"
)

const (
	listTimeout = 2 * time.Minute
	// maxFindings is how many are kept for each system.
	maxFindings = 1000
)

// Turns says how far the operations of a deployment have come.
type Turns interface {
	Turn(ctx context.Context, deploymentID string) (Turn, error)
}

// Outcome is what a comparison came to.
type Outcome struct {
	Findings []Finding
	// Objects counts those that are this installation's or that it uses.
	Objects int
	// Omitted counts the findings that Cap has dropped.
	Omitted int
}

// Compare returns only what two looks, with a pause between them, agree on, and what no operation can explain.
func Compare(ctx context.Context, s System, turns Turns, pause time.Duration) (Outcome, error) {
	first, err := s.look(ctx)
	if err != nil || len(first.Findings) == 0 {
		return first, err
	}
	if err := clock.Sleep(ctx, pause); err != nil {
		return Outcome{}, err
	}
	before, err := turnsOf(ctx, turns, first.Findings)
	if err != nil {
		return Outcome{}, err
	}
	second, err := s.look(ctx)
	if err != nil {
		return Outcome{}, err
	}
	after, err := turnsOf(ctx, turns, first.Findings)
	if err != nil {
		return Outcome{}, err
	}
	suspected := make(map[string]wire.Finding, len(first.Findings))
	for _, f := range first.Findings {
		suspected[f.Key] = f.Finding
	}
	second.Findings = slices.DeleteFunc(second.Findings, func(f Finding) bool {
		earlier, turn := suspected[f.Key], before[f.DeploymentID]
		return earlier.Problem != f.Problem || earlier.DeploymentID != f.DeploymentID ||
			turn.Last != after[f.DeploymentID].Last || f.Problem == Missing && turn.Running > 0
	})
	second.Findings, err = withoutPresent(ctx, second.Findings)
	return second, err
}

// look lists first. Everything is recorded before it is made, so nothing new can then seem a leak.
func (s System) look(ctx context.Context) (outcome Outcome, err error) {
	listCtx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	objects, err := s.List(listCtx)
	if err != nil {
		return outcome, err
	}
	records, err := s.ledger(ctx)
	if err != nil {
		return outcome, fmt.Errorf("read the records: %w", err)
	}
	present := make(map[string]bool, len(objects))
	for _, o := range objects {
		for _, id := range o.IDs {
			present[id] = present[id] || !o.Remnant
		}
		if records.holds(o) {
			outcome.Objects++
		} else if o = records.explain(o); o.Origin == Ours {
			outcome.Objects++
			outcome.Findings = append(outcome.Findings, Finding{leak: o, Finding: wire.Finding{
				Key: s.key(o.IDs[0]), Problem: Leaked, Object: o.Name, DeploymentID: o.DeploymentID, Detail: o.Detail,
			}})
		}
	}
	for _, r := range records.due {
		if !present[r.ID] {
			outcome.Findings = append(outcome.Findings, Finding{record: r, Finding: wire.Finding{
				Key: s.key(r.ID), Problem: Missing, Object: r.Name, DeploymentID: r.DeploymentID, Detail: r.Detail,
			}})
		}
	}
	return outcome, nil
}

func turnsOf(ctx context.Context, turns Turns, findings []Finding) (_ map[string]Turn, err error) {
	all := map[string]Turn{"": {}}
	for _, f := range findings {
		if _, known := all[f.DeploymentID]; !known {
			if all[f.DeploymentID], err = turns.Turn(ctx, f.DeploymentID); err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

func withoutPresent(ctx context.Context, findings []Finding) (kept []Finding, err error) {
	for _, f := range findings {
		gone := true
		if f.record.Gone != nil {
			if gone, err = f.record.Gone(ctx); err != nil {
				return nil, fmt.Errorf("%s: %w", f.Object, err)
			}
		}
		if gone {
			kept = append(kept, f)
		}
	}
	return kept, nil
}

// Cap keeps the findings with the wanted keys first, then leaks. One more finding
// stands for any leaks that it drops, so that a capped audit never looks clean.
func (o *Outcome) Cap(s System, wanted map[string]bool) {
	if len(o.Findings) <= maxFindings {
		return
	}
	rank := func(f Finding) int { return slices.Index([]bool{wanted[f.Key], f.Problem == Leaked, true}, true) }
	slices.SortFunc(o.Findings, func(a, b Finding) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Key, b.Key)) })
	o.Omitted = len(o.Findings) - maxFindings
	leaks := len(slices.DeleteFunc(o.Findings[maxFindings:], func(f Finding) bool { return f.Problem != Leaked }))
	if o.Findings = o.Findings[:maxFindings]; leaks > 0 {
		o.Findings = append(o.Findings, Finding{Finding: wire.Finding{
			Key: s.key(""), Problem: Leaked, Object: fmt.Sprintf("%d more", leaks), Detail: "they are neither listed nor removed: remove the others, and audit again",
		}})
	}
}

// Detail says what a reader should know beside the findings.
func (o *Outcome) Detail(s System) (detail string) {
	if o.Omitted > 0 {
		detail = fmt.Sprintf("%d findings beyond the first %d are left out", o.Omitted, maxFindings)
	}
	return sentences(detail, s.Caveat)
}

func sentences(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
}
