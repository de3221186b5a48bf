package activities

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

// undoCalls runs the operation that takes back some others. Those that were not
// seen to end are first followed to their end, under their old keys: otherwise
// they could take effect after the undo, or have made something whose id never arrived.
func (s *step) undoCalls(ctx context.Context, r store.Resource) error {
	node, err := s.store.Node(ctx, s.operation.Incarnation, r.Node)
	if err != nil {
		return err
	}
	undo := node.Calls[slices.IndexFunc(node.Calls, func(call plan.Call) bool { return undoName(node, call) == r.Name })]
	done := undoneBy(node, undo)
	anyEffect, allEnded := len(done) == 0, true
	for _, call := range done {
		stage, err := s.settle(ctx, node, call)
		if err != nil {
			return err
		}
		anyEffect, allEnded = anyEffect || stage != unsent, allEnded && stage == ended
	}
	if !anyEffect {
		return nil
	}
	if lacking, err := s.lacksOutput(ctx, undo, done); err != nil {
		return err
	} else if lacking != "" && !allEnded {
		return s.warn(ctx, "%s was not called, since the controller never gave the %s that it needs: see that the controller holds nothing", r.Name, lacking)
	}
	return s.takeBack(ctx, node, undo)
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
	err = x.finish(ctx)
	// A 500 is the controller's own last word. A gateway's error, or none at all, says nothing of the call.
	if status := statusOf(err); status == http.StatusInternalServerError || status != 0 && fault.IsPermanent(err) || errors.Is(err, errTooLong) {
		err = x.advance(ctx, standing{Stage: failed, Failure: s.line(err.Error())})
	} else if x.standing.Stage == failed {
		err = nil
	}
	return x.standing.Stage, err
}

// lacksOutput names an attribute that an undo's address is made of, and that the calls before it have not set.
func (s *step) lacksOutput(ctx context.Context, undo plan.Call, done []plan.Call) (string, error) {
	for _, call := range done {
		for attribute := range call.Outputs {
			if !plan.ReadsAttribute([]any{undo.Inputs["url"], undo.Inputs["path"], undo.Inputs["query"]}, s.instance.Node, attribute) {
				continue
			}
			if found, err := s.get(ctx, s.instance, attribute, new(any)); err != nil || !found {
				return attribute, err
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
	if x.standing.Stage == ended || x.standing.Stage == failed {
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
	case errors.Is(err, errTooLong), statusOf(err) != 0 && fault.IsPermanent(err):
		return cmp.Or(x.advance(ctx, standing{Stage: failed}), err)
	}
	return err
}

// beginAnew keeps the controller from answering with what it said the last time.
func (x *exchange) beginAnew() { x.standing = standing{Round: x.standing.Round + 1} }

func notThere(err error) bool {
	return statusOf(err) == http.StatusNotFound || statusOf(err) == http.StatusGone
}

func statusOf(err error) int {
	if refusal, ok := errors.AsType[*outbound.StatusError](err); ok {
		return refusal.Status
	}
	return 0
}
