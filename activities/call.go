package activities

import (
	"context"
	"slices"

	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

const (
	callController = "CallController"
	// callKind is what calls have made. It is named after the operation that undoes them.
	callKind = "controller call"
)

func callDomain() domain {
	return domain{
		steps:     map[string]stepFunc{callController: (*step).call},
		resources: map[string]resourceKind{callKind: {"UndoAtController", ServicePool, "Call the controller: %s", (*step).undoCalls}},
	}
}

// forwardOperation is one that an install runs.
type forwardOperation struct {
	name, undoneBy string
	when           phase
	// main is set on one operation of each undo. An undo that has nothing to follow takes its place.
	main bool
}

// forwardOperations are in TOSCA's order.
func forwardOperations() []forwardOperation {
	return []forwardOperation{
		{"create", "delete", creating, true},
		{"pre_configure_source", "remove_target", linking, false},
		{"pre_configure_target", "remove_source", linking, false},
		{"configure", "delete", linking, false},
		{"post_configure_source", "remove_target", linking, false},
		{"post_configure_target", "remove_source", linking, false},
		{"start", "stop", starting, true},
		{"add_target", "remove_target", establishing, true},
		{"add_source", "remove_source", establishing, true},
	}
}

// undoes reports whether one call takes back what another did.
func undoes(undo, done plan.Call) bool {
	return undo.Requirement == done.Requirement && slices.ContainsFunc(forwardOperations(), func(o forwardOperation) bool {
		return o.name == done.Operation && o.undoneBy == undo.Operation
	})
}

func undoOf(node plan.Node, done plan.Call) (plan.Call, bool) {
	i := slices.IndexFunc(node.Calls, func(undo plan.Call) bool { return undoes(undo, done) })
	if i < 0 {
		return plan.Call{}, false
	}
	return node.Calls[i], true
}

func undoneBy(node plan.Node, undo plan.Call) []plan.Call {
	return slices.DeleteFunc(slices.Clone(node.Calls), func(done plan.Call) bool { return !undoes(undo, done) })
}

func draftCalls(d *draft) {
	for _, call := range d.node.Calls {
		request, findings := nodes.DecodeCall(nodes.WithDefaultURL(d.node, call))
		d.Add(findings)
		if err := d.site.Controllers.CheckRequest(request); request.URL != "" && err != nil {
			d.Problemf("%s: %v", nodes.CallName(call), err)
		}
	}
	for _, operation := range forwardOperations() {
		for i, call := range d.node.Calls {
			switch _, undone := undoOf(d.node, call); {
			case call.Operation == operation.name:
				d.addFor(i, operation.when, callController, ServicePool, "Call the controller: %s of %s", nodes.CallName(call), d.node.Name)
				if !undone && call.Operation == "create" {
					d.Warningf("it has a create but no delete, so what that makes is left behind")
				}
			case call.Operation == operation.undoneBy && operation.main && len(undoneBy(d.node, call)) == 0:
				d.addFor(i, operation.when, callController, ServicePool, "Note that %s of %s runs at the end", nodes.CallName(call), d.node.Name)
			}
		}
	}
}

// call runs one operation to its end. Given an undo that has nothing to follow, it only enters that in the log.
func (s *step) call(ctx context.Context) error {
	node, err := s.store.Node(ctx, s.operation.Incarnation, s.instance.Node)
	if err != nil {
		return err
	}
	call := node.Calls[s.subject.Relationship]
	if !slices.ContainsFunc(forwardOperations(), func(o forwardOperation) bool { return o.name == call.Operation }) {
		if err := s.checkUndo(ctx, node, call); err != nil {
			return err
		}
		return s.note(ctx, undoEntry(node, call))
	}
	x, err := s.exchange(ctx, node, call)
	if err != nil {
		return err
	}
	if undo, undone := undoOf(node, call); undone && x.standing.Stage.unanswered() {
		err = s.sendUndoably(ctx, x, node, undo)
	} else if !s.operation.MayCreate() {
		err = fault.Permanent(store.ErrFenced)
	}
	if err != nil {
		return err
	}
	return x.finish(ctx)
}

// sendUndoably enters the undo in the log, and sends. A call that the controller took on counts as made, even if it failed.
func (s *step) sendUndoably(ctx context.Context, x *exchange, node plan.Node, undo plan.Call) error {
	if err := s.site.Controllers.CheckRequest(x.request); err != nil {
		return err
	}
	if err := s.checkUndo(ctx, node, undo); err != nil {
		return err
	}
	var failure error
	_, err := s.create(ctx, undoEntry(node, undo), func(ctx context.Context) error {
		if failure = x.send(ctx); x.standing.Stage == failed {
			return nil
		}
		return failure
	})
	if err != nil {
		return err
	}
	return failure
}

func undoEntry(node plan.Node, undo plan.Call) creation {
	return creation{kind: callKind, name: undoName(node, undo)}
}

func undoName(node plan.Node, undo plan.Call) string {
	return nodes.CallName(undo) + " of " + node.Name
}
