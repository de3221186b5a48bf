package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/loopwright/loopwright/drivers/controller"
	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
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
	// Pending is where to ask, until Deadline. Failure says why it failed.
	Pending  string    `json:"pending,omitempty"`
	Deadline time.Time `json:"deadline,omitzero"`
	Failure  string    `json:"failure,omitempty"`
}

// exchange is one call to a controller, from the request to the end of polling.
type exchange struct {
	*step
	planned  plan.Call
	request  controller.Request
	standing standing
	last     controller.Progress
}

func standingAttribute(call plan.Call) string { return "call " + nodes.CallName(call) }

func (s *step) standingOf(ctx context.Context, call plan.Call) (is standing, err error) {
	_, err = s.get(ctx, s.instance, standingAttribute(call), &is)
	return is, err
}

func (s *step) exchange(ctx context.Context, node plan.Node, call plan.Call) (*exchange, error) {
	call = nodes.WithDefaultURL(node, call)
	call.Inputs = maps.Clone(call.Inputs)
	if err := s.evaluate(ctx, node.Name, call.Inputs); err != nil {
		return nil, err
	}
	request, findings := nodes.DecodeCall(call)
	if err := findings.Err(); err != nil {
		return nil, fault.Permanent(err)
	}
	is, err := s.standingOf(ctx, call)
	return &exchange{step: s, planned: call, request: request, standing: is}, err
}

func (x *exchange) advance(ctx context.Context, to standing) error {
	if to.Round = x.standing.Round; to == x.standing {
		return nil
	}
	err := x.set(context.WithoutCancel(ctx), standingAttribute(x.planned), to)
	if err == nil {
		x.standing = to
	}
	return err
}

// send makes the request once.
func (x *exchange) send(ctx context.Context) error {
	before := x.standing
	x.request.Key = uuid.NewSHA1(uuid.NameSpaceOID, fmt.Appendf(nil, "%s/%d/%s", x.owner().ID, before.Round, nodes.CallName(x.planned))).String()
	if err := x.advance(ctx, standing{Stage: sent}); err != nil {
		return err
	}
	progress, err := ask(ctx, x.step, func(ctx context.Context) (controller.Progress, error) { return x.site.Controllers.Send(ctx, x.request) })
	if err != nil && !errors.Is(err, controller.ErrFailed) && fault.OutcomeKnown(err) {
		return cmp.Or(x.advance(ctx, before), err)
	}
	return x.take(ctx, progress, err)
}

// take records an answer. The outputs go first, so that a call which has ended has them all.
func (x *exchange) take(ctx context.Context, progress controller.Progress, failure error) error {
	if failure != nil && !errors.Is(failure, controller.ErrFailed) {
		return failure
	}
	missing, err := x.keepOutputs(context.WithoutCancel(ctx), progress.Reply)
	if err != nil {
		return err
	}
	if x.last = progress; failure == nil && progress.Pending == "" && missing != "" {
		failure = fault.Permanentf("the controller's reply has no field %q for its outputs", missing)
	}
	switch {
	case failure != nil:
		return cmp.Or(x.advance(ctx, standing{Stage: failed, Failure: x.line(failure.Error())}), failure)
	case progress.Pending == "":
		return x.advance(ctx, standing{Stage: ended})
	}
	return x.advance(ctx, standing{Stage: pending, Pending: progress.Pending, Deadline: cmp.Or(x.standing.Deadline, time.Now().Add(x.request.Poll.Timeout))})
}

// keepOutputs returns a field that neither this reply nor an earlier one had, if there is one.
func (x *exchange) keepOutputs(ctx context.Context, reply any) (missing string, err error) {
	for _, attribute := range slices.Sorted(maps.Keys(x.planned.Outputs)) {
		field := x.planned.Outputs[attribute]
		value, found := controller.Field(reply, field)
		if text, isText := value.(string); isText && secretAttribute.MatchString(attribute) {
			x.secrets.Add(text)
		}
		if found {
			err = x.set(ctx, attribute, value)
		} else if found, err = x.get(ctx, x.instance, attribute, &value); !found {
			missing = field
		}
		if err != nil {
			return "", err
		}
	}
	return missing, nil
}

// errTooLong is a slow call that has outlasted its time limit.
var errTooLong = errors.New("the controller has not finished")

// finish takes the call from where it stands to its end.
func (x *exchange) finish(ctx context.Context) (err error) {
	if x.standing.Stage.unanswered() {
		err = x.send(ctx)
	}
	for reported := "none"; err == nil && x.standing.Stage == pending; {
		if x.last.State != reported {
			reported = x.last.State
			x.report(ctx, store.Info, fmt.Sprintf("%s: the controller is at work %s", x.subject.Title, reported))
		}
		err = x.poll(ctx)
	}
	if err == nil && x.standing.Stage == failed {
		return fault.Permanentf("%s", x.standing.Failure)
	}
	return err
}

// poll asks once more even after the deadline, so that a call is not failed for a worker's absence.
func (x *exchange) poll(ctx context.Context) error {
	if err := clock.Sleep(ctx, min(max(x.request.Poll.Interval, x.last.Wait), time.Until(x.standing.Deadline))); err != nil {
		return err
	}
	progress, err := ask(ctx, x.step, func(ctx context.Context) (controller.Progress, error) {
		return x.site.Controllers.Ask(ctx, x.request, x.standing.Pending)
	})
	if err = x.take(ctx, progress, err); err == nil && x.standing.Stage == pending && time.Now().After(x.standing.Deadline) {
		return fault.Permanentf("%w within the poll timeout of %s", errTooLong, x.request.Poll.Timeout)
	}
	return err
}
