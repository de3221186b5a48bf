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
			s.report(ctx, store.Info, s.subject.Title)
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
		next := "will be tried again"
		if final || lastAttempt(ctx) {
			next = "failed"
		}
		s.report(ctx, store.Warning, fmt.Sprintf("%s %s: %s", s.subject.Title, next, message))
	}
	if final {
		return temporal.NewNonRetryableApplicationError(message, failure, nil)
	}
	return temporal.NewApplicationError(message, "Passing")
}

func lastAttempt(ctx context.Context) bool {
	info := activity.GetInfo(ctx)
	return info.RetryPolicy != nil && info.RetryPolicy.MaximumAttempts > 0 && info.Attempt >= info.RetryPolicy.MaximumAttempts
}

// line makes text fit to be shown.
func (s *step) line(message string) string {
	return text.OneLine(s.secrets.Masked(message), maxMessageRunes)
}

// report adds to the operation's progress. A lost line is no reason to fail a step.
func (s *step) report(ctx context.Context, level store.Level, message string) {
	err := s.store.AddEvent(ctx, s.operation.ID, level, s.subject.Node, s.line(message))
	if err != nil && ctx.Err() == nil {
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
				activity.RecordHeartbeat(ctx)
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
