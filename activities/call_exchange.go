package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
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

// busyCallTimeouts is for how many call timeouts a controller may be at work on a request that it did not answer.
const busyCallTimeouts = 4

// errTooLong is a slow call that has outlasted its time limit.
var errTooLong = errors.New("the controller has not finished")

// exchange is one call to a controller, from the request to the end of polling.
type exchange struct {
	*step
	planned  plan.Call
	request  controller.Request
	standing standing
	last     controller.Progress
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
	// An attribute may bring a secret into the path, which messages show escaped.
	for _, segment := range slices.Concat(request.Path, request.Poll.Path) {
		if s.secrets.In(segment) {
			s.secrets.Add(url.PathEscape(segment))
		}
	}
	is, err := s.standingOf(ctx, call)
	if is.Stage == pending && is.URL != request.URL {
		// The controller has moved. The same request finds out where to ask now.
		is = standing{Stage: sent, Round: is.Round, Pass: is.Pass, Deadline: is.Deadline}
	}
	return &exchange{step: s, planned: call, request: request, standing: is}, err
}

// finish takes the call from where it stands to its end.
func (x *exchange) finish(ctx context.Context) (err error) {
	if x.standing.Stage.unanswered() {
		err = x.send(ctx)
	}
	for reported := ""; err == nil && x.standing.Stage == pending; err = x.poll(ctx) {
		if state := cmp.Or(x.last.State, "accepted"); state != reported {
			x.report(ctx, store.Info, fmt.Sprintf("%s: the controller is at work (%s)", x.subject.Title, state))
			reported = state
		}
	}
	if err == nil && x.standing.Stage == failed {
		return fault.Permanentf("%s", x.standing.Failure)
	}
	return err
}

// send makes the request once.
func (x *exchange) send(ctx context.Context) error {
	before := x.standing
	x.request.Key = uuid.NewSHA1(uuid.NameSpaceOID, fmt.Appendf(nil, "%s%s/%d/%s", x.owner().ID, before.Pass, before.Round, nodes.CallName(x.planned))).String()
	if err := x.advance(ctx, standing{Stage: sent, Deadline: time.Now().Add(busyCallTimeouts * x.settings.CallTimeout)}); err != nil {
		return err
	}
	progress, err := ask(ctx, x.step, func(ctx context.Context) (controller.Progress, error) { return x.site.Controllers.Send(ctx, x.request) })
	if err == nil || errors.Is(err, controller.ErrFailed) || !fault.OutcomeKnown(err) {
		return x.take(ctx, progress, err)
	}
	// 409 is also how a controller says that it has not finished an earlier request with the same key.
	if statusOf(err) == http.StatusConflict && before.Stage == sent && !before.overdue() {
		err = errors.New("it may still be at work on an earlier try: " + err.Error())
	}
	return cmp.Or(x.advance(ctx, before), err)
}

// poll asks once more even after the deadline, so that a call is not failed for a worker's absence.
func (x *exchange) poll(ctx context.Context) error {
	if err := clock.Sleep(ctx, min(max(x.request.Poll.Interval, x.last.Wait), time.Until(x.standing.Deadline))); err != nil {
		return err
	}
	progress, err := ask(ctx, x.step, func(ctx context.Context) (controller.Progress, error) {
		return x.site.Controllers.Ask(ctx, x.request, x.standing.Pending)
	})
	if err = x.take(ctx, progress, err); err == nil && x.standing.Stage == pending && x.standing.overdue() {
		return fault.Permanentf("%w within the poll timeout of %s", errTooLong, x.request.Poll.Timeout)
	}
	return err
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
		return cmp.Or(x.fail(ctx, failure), failure)
	case progress.Pending == "":
		return x.advance(ctx, standing{Stage: ended})
	}
	deadline := x.standing.Deadline
	if x.standing.Stage != pending {
		deadline = time.Now().Add(x.request.Poll.Timeout)
	}
	return x.advance(ctx, standing{Stage: pending, Pending: progress.Pending, URL: x.request.URL, Deadline: deadline})
}

// keepOutputs returns a field that neither this reply nor an earlier one had, if there is one.
// A null replaces nothing, since the undo may need what an earlier reply gave.
func (x *exchange) keepOutputs(ctx context.Context, reply any) (missing string, err error) {
	for _, attribute := range slices.Sorted(maps.Keys(x.planned.Outputs)) {
		field := x.planned.Outputs[attribute]
		value, found := controller.Field(reply, field)
		if text, isText := value.(string); isText && secretAttribute.MatchString(attribute) {
			x.secrets.Add(text)
		}
		if value != nil {
			err = x.set(ctx, attribute, value)
		} else if !found {
			if found, err = x.get(ctx, x.instance, attribute, &value); !found {
				missing = field
			}
		}
		if err != nil {
			return "", err
		}
	}
	return missing, nil
}
