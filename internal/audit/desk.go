package audit

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/wire"
)

const (
	// startWithin keeps a removal from beginning long after it was asked for.
	startWithin     = 10 * time.Minute
	temporalTimeout = 5 * time.Second
)

// Workflows runs audits.
type Workflows interface {
	// Start may be repeated.
	Start(ctx context.Context, id string) error
	// Find reports whether a workflow was started and, if it is over, how it ended.
	Find(ctx context.Context, id string) (started bool, ended string, err error)
}

// Desk begins and shows audits. Whenever it meets one that is not over, it makes sure that it will be.
type Desk struct {
	Book      *Book
	Workflows Workflows
	Log       *slog.Logger
}

// Begin records an audit and starts it. It refuses with ErrBusy.
func (d Desk) Begin(ctx context.Context, request wire.AuditRequest, by string) (wire.Audit, error) {
	others, err := d.Book.AllRunning(ctx)
	if err == nil {
		err = d.settle(ctx, others...)
	}
	if err != nil {
		return wire.Audit{}, err
	}
	id, err := d.Book.Accept(ctx, request, by)
	if err != nil {
		return wire.Audit{}, err
	}
	d.Log.InfoContext(ctx, "audit accepted", "audit", id, "remove", request.Remove, "by", by)
	return d.Show(context.WithoutCancel(ctx), id)
}

// Show returns an audit, or store.ErrNotFound.
func (d Desk) Show(ctx context.Context, id string) (wire.Audit, error) {
	running, err := d.Book.Running(ctx, id)
	if err == nil {
		err = d.settle(ctx, running)
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return wire.Audit{}, err
	}
	return d.Book.Audit(ctx, id)
}

func (d Desk) settle(ctx context.Context, audits ...Running) error {
	askCtx, cancel := context.WithTimeout(ctx, temporalTimeout)
	defer cancel()
	for _, a := range audits {
		cause, err := d.keepGoing(askCtx, a)
		if err != nil {
			d.Log.WarnContext(ctx, "an audit's workflow could not be checked; the next look at its status tries again", "audit", a.ID, "error", err)
		} else if cause != "" {
			if err := d.Book.Finish(ctx, a.ID, cause); err != nil {
				return err
			}
		}
	}
	return nil
}

// keepGoing starts a workflow that is missing, or returns why the audit will never finish.
// One that was terminated is not started again: someone wanted its removals to stop.
func (d Desk) keepGoing(ctx context.Context, a Running) (cause string, err error) {
	age := time.Since(a.CreatedAt)
	if age > TimeLimit {
		return "it was not done within " + TimeLimit.String(), nil
	}
	started, ended, err := d.Workflows.Find(ctx, a.ID)
	switch {
	case err != nil:
		return "", err
	case ended != "":
		// A workflow records the outcome before it closes, and Finish then changes nothing.
		return "its workflow ended early in Temporal: " + ended, nil
	case started:
		return "", nil
	case age > startWithin:
		return "its workflow could not be started: audit again", nil
	}
	return "", d.Workflows.Start(ctx, a.ID)
}
