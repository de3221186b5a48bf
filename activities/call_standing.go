package activities

import (
	"context"
	"time"

	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
)

// callStage is how far a call has come.
type callStage string

const (
	// unsent also follows a refusal, and a controller that could not be reached.
	unsent callStage = ""
	// sent is a call that may have had its effect.
	sent    callStage = "sent"
	pending callStage = "pending"
	ended   callStage = "ended"
	// failed is a call that the controller took on, and that came to nothing.
	failed callStage = "failed"
)

func (s callStage) unanswered() bool { return s == unsent || s == sent }

// standing is stored with the instance, so that any later attempt, and the undo, go on from there.
type standing struct {
	Stage callStage `json:"stage,omitempty"`
	// Round counts the times that an undo was begun anew. Each has its own idempotency key.
	Round int `json:"round,omitempty"`
	// Pass is that of the first try. It gives an instance that an update makes anew keys that the controller has not seen.
	Pass string `json:"pass,omitempty"`
	// Deadline is how long the controller may be at work on a call that is sent or pending.
	Deadline time.Time `json:"deadline,omitzero"`
	// Pending is where to ask, as the controller at URL said.
	Pending string `json:"pending,omitempty"`
	URL     string `json:"url,omitempty"`
	Failure string `json:"failure,omitempty"`
}

func (is standing) overdue() bool { return time.Now().After(is.Deadline) }

func standingAttribute(call plan.Call) string { return "call " + nodes.CallName(call) }

func (s *step) standingOf(ctx context.Context, call plan.Call) (is standing, err error) {
	found, err := s.get(ctx, s.instance, standingAttribute(call), &is)
	if !found {
		is.Pass = s.pass()
	}
	return is, err
}

func (x *exchange) advance(ctx context.Context, to standing) error {
	if to.Round, to.Pass = x.standing.Round, x.standing.Pass; to == x.standing {
		return nil
	}
	err := x.set(context.WithoutCancel(ctx), standingAttribute(x.planned), to)
	if err == nil {
		x.standing = to
	}
	return err
}

func (x *exchange) fail(ctx context.Context, cause error) error {
	return x.advance(ctx, standing{Stage: failed, Failure: x.line(cause.Error())})
}
