package activities

import (
	"context"
	"fmt"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/loopwright/loopwright/internal/requestid"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/text"
)

const (
	// The worker passes heartbeats on at a pace of its own, which this must keep up with.
	heartbeatInterval = 500 * time.Millisecond
	maxMessageRunes   = 600
	// A cleanup tries for ever. Past this many attempts it reports only now and then.
	maxReportedAttempts = 50
)

// step is one attempt at a Step.
type step struct {
	*Activities
	subject   Subject
	instance  store.Instance
	operation store.Operation
	// secrets are those that the step has touched. They are sealed in what it stores, and masked in what it says.
	secrets secrets.Set
	session *session
}

// asActivity wraps a step in what they all need: heartbeats, progress events,
// and errors that tell Temporal whether to try again.
func (a *Activities) asActivity(run func(*step, context.Context) error) func(context.Context, string, Subject) error {
	return func(ctx context.Context, operationID string, subject Subject) error {
		defer keepAlive(ctx)()
		s, err := a.beginStep(ctx, operationID, subject)
		if err != nil {
			return err
		}
		defer s.hangUp()
		ctx = requestid.With(ctx, s.operation.Request.ID)
		if activity.GetInfo(ctx).Attempt == 1 {
			s.tell(ctx, store.Event{Level: store.Info, Type: s.openingType(ctx), Message: s.subject.Title})
		}
		return s.conclude(ctx, run(s, ctx))
	}
}

func (a *Activities) beginStep(ctx context.Context, operationID string, subject Subject) (*step, error) {
	operation, err := a.store.Operation(ctx, operationID)
	s := &step{Activities: a, subject: subject, operation: operation, instance: store.Instance{Node: subject.Node, Number: subject.Instance}}
	if subject.Machine != "" {
		s.subject.Title = label(s.instance) + ": " + subject.Title
	}
	return s, err
}

func (s *step) conclude(ctx context.Context, err error) error {
	if err == nil {
		s.tellIfDone(ctx)
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if handedBack := handBackIn(err); handedBack != nil {
		return handedBack
	}
	message := s.line(err.Error())
	failure, final := failureType(err)
	// A cleanup is the last resort, so it outlasts even a refusal: an operator may lift that.
	final = final && s.operation.Kind != store.Cleanup
	if attempt := activity.GetInfo(ctx).Attempt; attempt <= maxReportedAttempts || attempt%1000 == 0 {
		standing, next := store.StepRetrying, "will be tried again"
		if final || lastAttempt(ctx) {
			standing, next = store.StepFailed, "failed"
		}
		s.tell(ctx, store.Event{Level: store.Warning, Type: standing, Message: fmt.Sprintf("%s %s: %s", s.subject.Title, next, message)})
	}
	if final {
		return temporal.NewNonRetryableApplicationError(message, failure, nil)
	}
	return temporal.NewApplicationError(message, "Passing")
}

// pass tells one walk of the graph from any other. A change may make an instance twice, on its way out and on its way back.
func (s *step) pass() string { return s.operation.ID + string(s.operation.Stage) }

func lastAttempt(ctx context.Context) bool {
	info := activity.GetInfo(ctx)
	return info.RetryPolicy != nil && info.RetryPolicy.MaximumAttempts > 0 && info.Attempt >= info.RetryPolicy.MaximumAttempts
}

// line makes text fit to be shown.
func (s *step) line(message string) string {
	return text.OneLine(s.secrets.Masked(message), maxMessageRunes)
}

// openingType is that of a step's first event. A machine is released because its attempt failed, unless it was cancelled.
func (s *step) openingType(ctx context.Context) store.EventType {
	switch {
	case activity.GetInfo(ctx).ActivityType.Name != ReleaseMachine:
		return store.StepStarted
	case s.subject.Cause == "cancelled":
		return store.Note
	}
	return store.StepRetrying
}

// tellIfDone marks the end of an instance's last step. All steps of a machine's workflow share one Subject.
func (s *step) tellIfDone(ctx context.Context) {
	if s.subject.LastOf == 0 || s.subject.Machine != "" && activity.GetInfo(ctx).ActivityType.Name != VerifyMachine {
		return
	}
	who, what := s.instance.Node, " is done"
	if s.subject.LastOf > 1 || s.instance.Number > 0 {
		who = label(s.instance)
	}
	if s.operation.Stage == store.Restoring {
		what = " is restored"
	} else if s.undoes() {
		what = " is undone"
	}
	s.tell(ctx, store.Event{Level: store.Info, Type: store.InstanceDone, Peers: s.subject.LastOf, Message: who + what})
}

// undoes goes by the step and not by the operation, which may be cancelled while steps still create.
func (s *step) undoes() bool { return s.subject.Resource > 0 || s.operation.Stage == store.Restoring }

// report adds a note to the operation's progress.
func (s *step) report(ctx context.Context, level store.Level, message string) {
	s.tell(ctx, store.Event{Level: level, Type: store.Note, Message: message})
}

// tell completes an event and records it. A lost one is no reason to fail a step.
func (s *step) tell(ctx context.Context, e store.Event) {
	e.Node, e.Instance, e.Undo, e.Stage, e.Message = s.subject.Node, s.subject.Instance, s.undoes(), s.operation.Stage, s.line(e.Message)
	if err := s.store.Report(ctx, s.operation.ID, e); err != nil && ctx.Err() == nil {
		activity.GetLogger(ctx).Warn("progress was not recorded", "error", err)
	}
}

// warn reports something that the user should still see once the operation has succeeded.
func (s *step) warn(ctx context.Context, format string, args ...any) error {
	message := s.line(fmt.Sprintf(format, args...))
	s.report(ctx, store.Warning, message)
	return s.store.AddWarning(ctx, s.operation.ID, "node "+s.subject.Node+": "+message)
}

// keepAlive sends heartbeats until stop is called.
func keepAlive(ctx context.Context) (stop func()) {
	done := make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		ticker := time.NewTicker(heartbeatInterval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				// If a drain cut a heartbeat short, the SDK would cancel the step, and it would not be handed back.
				activity.RecordHeartbeat(context.WithoutCancel(ctx))
			case <-done:
				return
			}
		}
	})
	return func() {
		close(done)
		beating.Wait()
	}
}
