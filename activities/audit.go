package activities

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/loopwright/loopwright/internal/audit"
	"github.com/loopwright/loopwright/internal/clouds"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/wire"
)

// Each of these takes the id of an audit first. All but AuditSystem are meant to run as local activities.
const (
	// BeginAudit returns an AuditTask for each system.
	BeginAudit = "BeginAudit"
	// AuditSystem takes a task's System, and returns an AuditCount.
	AuditSystem = "AuditSystem"
	// FailAuditOfSystem takes a task's System, and the cause.
	FailAuditOfSystem = "FailAuditOfSystem"
	FinishAudit       = "FinishAudit"
)

// AuditTask is a system to compare with the records, and the pool that can reach it.
type AuditTask struct {
	System string `json:"system"`
	Pool   string `json:"pool"`
	// Staffed is false if the pool had no worker as the audit began.
	Staffed bool `json:"staffed"`
}

// AuditCount is all that a history says of a system.
type AuditCount struct {
	Objects  int `json:"objects"`
	Findings int `json:"findings"`
}

func (a *Activities) registerAudit(register func(name string, run any)) {
	register(BeginAudit, a.beginAudit)
	register(AuditSystem, a.auditSystem)
	register(FailAuditOfSystem, a.failAuditOfSystem)
	register(FinishAudit, a.finishAudit)
}

func (a *Activities) beginAudit(ctx context.Context, id string) (tasks []AuditTask, err error) {
	if _, err := a.audits.Running(ctx, id); errors.Is(err, store.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	workers, err := a.store.Workers(ctx)
	if err != nil {
		return nil, err
	}
	all, err := a.auditables(ctx)
	if err != nil {
		return nil, err
	}
	systems := a.beyondAudit()
	for _, system := range all {
		systems = append(systems, wire.AuditedSystem{Name: system.name, Status: audit.Pending})
		tasks = append(tasks, AuditTask{System: system.name, Pool: system.pool, Staffed: len(workers[system.pool]) > 0})
	}
	return tasks, a.audits.AddSystems(ctx, id, systems)
}

// auditSystem is tried again only if its worker dies or stops. Another audit is the retry of any other failure.
func (a *Activities) auditSystem(ctx context.Context, id, name string) (AuditCount, error) {
	defer keepAlive(ctx)()
	s := &step{Activities: a}
	count, err := s.audit(ctx, id, name)
	switch {
	case err == nil:
		return count, nil
	case ctx.Err() != nil:
		return count, ctx.Err()
	}
	return count, temporal.NewNonRetryableApplicationError(s.line(err.Error()), Refused, nil)
}

func (s *step) audit(ctx context.Context, id, name string) (AuditCount, error) {
	request, err := s.auditRequest(ctx, id)
	if err != nil {
		return AuditCount{}, err
	}
	system, err := s.openForAudit(ctx, name)
	if err != nil {
		return AuditCount{}, err
	}
	outcome, err := audit.Compare(ctx, system, s.audits, s.settings.VisibilityLag)
	if err != nil {
		return AuditCount{}, err
	}
	count, only := AuditCount{Objects: outcome.Objects, Findings: len(outcome.Findings)}, map[string]bool{}
	for _, key := range request.Only {
		only[key] = true
	}
	outcome.Cap(system, only)
	for i := range outcome.Findings {
		f := &outcome.Findings[i]
		f.Object, f.Detail = s.line(f.Object), s.line(f.Detail)
	}
	// Findings are on record before anything is removed, so nothing goes unlisted.
	if err := s.audits.SetFindings(ctx, id, name, outcome.Findings); err != nil {
		return count, err
	}
	if request.Remove {
		if err := s.leakRemoval(id, name, only).Run(ctx, system, outcome.Findings); err != nil {
			return count, err
		}
	}
	return count, s.audits.EndSystem(ctx, id, system.Target, wire.AuditedSystem{
		Name: name, Status: audit.Checked, Detail: outcome.Detail(system), Objects: outcome.Objects, Omitted: outcome.Omitted,
	})
}

func (a *Activities) auditRequest(ctx context.Context, id string) (wire.AuditRequest, error) {
	running, err := a.audits.Running(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		err = errors.New("the audit is over")
	}
	return running.AuditRequest, err
}

func (s *step) leakRemoval(id, system string, only map[string]bool) audit.Removal {
	return audit.Removal{
		Only: only,
		Allowed: func(ctx context.Context) error {
			hold, err := s.fleet.Hold(ctx)
			if hold.Held {
				return errors.New("leaks are not removed until the restore is confirmed: see GET /api/v1/restore")
			} else if err == nil {
				_, err = s.auditRequest(ctx, id)
			}
			return err
		},
		Note: func(ctx context.Context, leak audit.Finding, failure error) error {
			if failure != nil {
				return s.audits.NoteRemoval(ctx, id, leak.Key, s.line("not removed: "+failure.Error()))
			}
			activity.GetLogger(ctx).Warn("removed a leak", "audit", id, "system", system, "object", leak.Object)
			return s.audits.NoteRemoval(ctx, id, leak.Key, "")
		},
	}
}

func (a *Activities) failAuditOfSystem(ctx context.Context, id, name, cause string) error {
	return a.audits.EndSystem(ctx, id, "", wire.AuditedSystem{Name: name, Status: audit.Failed, Detail: cause})
}

func (a *Activities) finishAudit(ctx context.Context, id string) error {
	unreached, err := a.unreached(ctx, id)
	if err == nil {
		err = a.audits.AddSystems(ctx, id, unreached)
	}
	if err != nil {
		return err
	}
	return a.audits.Finish(ctx, id, "")
}

// unreached lists the places that only the records name. While a system has failed, any of them could be that one.
func (a *Activities) unreached(ctx context.Context, id string) (systems []wire.AuditedSystem, err error) {
	reached, all, err := a.audits.Reached(ctx, id)
	if err != nil || !all {
		return nil, err
	}
	for _, kind := range []string{componentKind, configurationKind, registrationKind, databaseKind, channelKind} {
		targets, err := a.audits.Targets(ctx, kind)
		if err != nil {
			return nil, err
		}
		for _, target := range targets {
			_, onMachine := clouds.MachineOf(target)
			if !onMachine && !slices.ContainsFunc(reached, func(current string) bool { return a.sameTarget(target, current) }) {
				systems = append(systems, skipped(fmt.Sprintf("%q", target),
					"deployments have something there, but no worker of this audit is configured for it: if it only moved, say so under operations.moved"))
			}
		}
	}
	return systems, nil
}
