package activities

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

// callRemoveTimeout can be long, since each request and each wait within it has a limit of its own.
const callRemoveTimeout = time.Hour

// undoCalls runs the operation that takes back some others. Those that were not
// seen to end are first followed to their end, under their old keys: otherwise
// they could take effect after the undo, or have made something whose id never arrived.
func (s *step) undoCalls(ctx context.Context, r store.Resource) error {
	if time.Now().Before(r.InFlightUntil) {
		return nil // undo comes back when no request can still be on its way
	}
	node, err := s.store.Node(ctx, s.operation.Incarnation, r.Node)
	if err != nil {
		return err
	}
	undo := node.Calls[slices.IndexFunc(node.Calls, func(call plan.Call) bool { return undoName(node, call) == r.Name })]
	done := undoneBy(node, undo)
	needed := len(done) == 0
	for _, call := range done {
		stage, err := s.settle(ctx, node, call)
		if err != nil {
			return err
		}
		needed = needed || stage != unsent
	}
	if !needed {
		s.report(ctx, store.Info, r.Name+" is not called, since the controller took on nothing that it would undo")
		return nil
	}

	lacking, err := s.lackingOutput(ctx, node, undo.Inputs["url"], undo.Inputs["path"], undo.Inputs["query"])
	if err != nil {
		return err
	}
	if lacking == "" {
		refusal := s.takeBack(ctx, node, undo)
		if status := statusOf(refusal); status != http.StatusBadRequest && status != http.StatusUnprocessableEntity {
			return refusal
		}
		if lacking, err = s.lackingOutput(ctx, node, undo.Inputs); lacking == "" {
			return cmp.Or(err, refusal)
		}
	}
	return s.warn(ctx, "%s cannot be done, since the controller never gave the %s that it needs: see that the controller holds nothing", r.Name, lacking)
}

// settle returns once a call can have no further effect, as far as its controller tells.
func (s *step) settle(ctx context.Context, node plan.Node, call plan.Call) (callStage, error) {
	is, err := s.standingOf(ctx, call)
	if err != nil || is.Stage != sent && is.Stage != pending {
		return is.Stage, err
	}
	x, err := s.exchange(ctx, node, call)
	if err != nil {
		return is.Stage, err
	}
	if err = x.finish(ctx); x.standing.Stage == failed {
		return failed, nil
	} else if x.isLastWord(err) {
		return failed, x.fail(ctx, err)
	}
	return x.standing.Stage, err
}

// isLastWord reports whether an error is all that the controller will ever say of a call.
// Silence, a gateway's error and a refusal of our credentials say nothing of it.
func (x *exchange) isLastWord(err error) bool {
	switch status := statusOf(err); status {
	case 0:
		return errors.Is(err, errTooLong)
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusProxyAuthRequired:
		return false
	case http.StatusInternalServerError:
		// Work goes on even if a question about it fails.
		return x.standing.Stage == sent || x.standing.overdue()
	}
	return fault.IsPermanent(err)
}

// lackingOutput names an attribute that the values read, and that a call was to set but has not.
func (s *step) lackingOutput(ctx context.Context, node plan.Node, values ...any) (string, error) {
	for _, call := range node.Calls {
		for _, attribute := range slices.Sorted(maps.Keys(call.Outputs)) {
			if !plan.ReadsAttribute(values, node.Name, attribute) {
				continue
			}
			var value any
			if _, err := s.get(ctx, s.instance, attribute, &value); err != nil {
				return "", err
			} else if value == nil || value == "" {
				return attribute, nil
			}
		}
	}
	return "", nil
}

func (s *step) takeBack(ctx context.Context, node plan.Node, undo plan.Call) error {
	x, err := s.exchange(ctx, node, undo)
	if err != nil {
		return err
	}
	if x.standing.Stage == failed {
		x.beginAnew()
	}
	err = x.finish(ctx)
	if x.standing.Stage == pending && notThere(err) {
		// What is gone may be only the job, so the undo itself is sent once more.
		x.beginAnew()
		err = x.finish(ctx)
	}
	switch {
	case notThere(err):
		return x.advance(ctx, standing{Stage: ended})
	case x.isLastWord(err):
		return cmp.Or(x.fail(ctx, err), err)
	}
	return err
}

// beginAnew keeps the controller from answering with what it said the last time.
func (x *exchange) beginAnew() {
	x.standing = standing{Round: x.standing.Round + 1, Pass: x.standing.Pass}
}

func notThere(err error) bool {
	return statusOf(err) == http.StatusNotFound || statusOf(err) == http.StatusGone
}

func statusOf(err error) int {
	if refusal, ok := errors.AsType[*outbound.StatusError](err); ok {
		return refusal.Status
	}
	return 0
}
