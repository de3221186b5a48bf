package store

import (
	"maps"
	"slices"
	"strings"
)

// NodeState is how far an operation has come with a node.
type NodeState string

// What a node's removal ends in is NodeUndone, whether it was asked for or follows a failure.
const (
	NodeWaiting  NodeState = "waiting"
	NodeRunning  NodeState = "running"
	NodeRetrying NodeState = "retrying"
	NodeDone     NodeState = "done"
	NodeFailed   NodeState = "failed"
	NodeUndoing  NodeState = "undoing"
	NodeUndone   NodeState = "undone"
)

// NodeProgress is one node's part in an operation.
type NodeProgress struct {
	Node  string
	State NodeState
	// Message is why it failed, or else its last event.
	Message string
}

// course is what the operation as a whole says about its nodes, beyond their own events.
type course struct {
	Operation
	// passed holds the nodes that are behind one whose building has begun. That tells of those without steps.
	passed map[string]bool
	// refused is set if some step on the way out failed for good, and obstructed if some removal is not finished.
	refused, obstructed bool
}

// turnsBack reports whether what the operation built is taken back.
func (c course) turnsBack() bool {
	return c.Cause != "" && (c.Kind.Builds() || c.Kind.Revises() && c.Kind != Heal && c.Stage != Pruning && c.Stage != Yielding)
}

// nodeWork is what was foreseen for a node, and the sum of its events.
type nodeWork struct {
	name                         string
	dependsOn                    []string
	foreseen, toBuild, toRestore bool

	message string
	// built is set once a step that is no undo has begun.
	built bool

	// An operation walks the graph up to five times. These are of the last walk that reached the node.
	stage     Stage
	undo      bool
	instances map[int]EventType
	peers     int

	// These are of the way out, and outlast the way back.
	outward  map[int]EventType
	failures map[int]string
	lastWord string
}

func (n *nodeWork) add(e Event) {
	n.message = e.Message
	outward := !e.Undo || e.Stage == Clearing
	if outward {
		n.lastWord = e.Message
	}
	if e.Type == Note || n.undo && !e.Undo && n.stage == e.Stage { // the latter is from a step that outlived its cancellation
		return
	}
	if n.instances == nil || n.stage != e.Stage || n.undo != e.Undo {
		n.stage, n.undo, n.instances, n.peers = e.Stage, e.Undo, map[int]EventType{}, 0
	}
	n.instances[e.Instance], n.peers, n.built = e.Type, max(n.peers, e.Peers), n.built || !e.Undo
	if !outward {
		return
	}
	if n.outward[e.Instance] = e.Type; e.Type == StepFailed {
		n.failures[e.Instance] = e.Message
	} else if e.Type != StepRetrying { // a machine that failed is released, and only then asked for again
		delete(n.failures, e.Instance)
	}
}

// state is that of the last walk, by the node's own events.
func (n *nodeWork) state() NodeState {
	types := slices.Collect(maps.Values(n.instances))
	unfinished := slices.Contains(types, StepStarted) || len(types) < n.peers
	switch {
	case slices.Contains(types, StepFailed):
		return NodeFailed
	case slices.Contains(types, StepRetrying):
		return NodeRetrying
	case n.undo && unfinished:
		return NodeUndoing
	case n.undo:
		return NodeUndone
	case unfinished:
		return NodeRunning
	}
	return NodeDone
}

// blame returns why the operation failed, if it failed at this node.
func (n *nodeWork) blame(c course) string {
	if len(n.failures) > 0 {
		return n.failures[slices.Min(slices.Collect(maps.Keys(n.failures)))]
	}
	// A step that runs out of time, or loses its worker, gets no chance to say that it failed.
	types := slices.Collect(maps.Values(n.outward))
	stalled := slices.Contains(types, StepStarted) && strings.Contains(c.Cause, n.lastWord)
	if !c.refused && !c.Cancelled && (stalled || slices.Contains(types, StepRetrying)) {
		return c.Cause
	}
	return ""
}

// judge returns no state for a node that the operation has not touched, and will not.
func (n *nodeWork) judge(c course) (state NodeState, message string) {
	switch {
	case n.instances == nil && (!n.foreseen || c.Cause != ""):
		return "", ""
	case c.Status == Succeeded && (n.built || n.toBuild):
		return NodeDone, n.message
	case c.Status == Succeeded:
		return NodeUndone, n.message
	case n.instances == nil && n.toBuild && c.passed[n.name]:
		return NodeDone, n.message
	case n.instances == nil:
		return NodeWaiting, n.message
	}
	switch state = n.state(); {
	case state == NodeUndone && n.stage == Pruning && n.built:
		return NodeDone, n.message
	case c.Cause != "":
		return n.judgeSetback(c, state)
	case state == NodeUndone && n.stage == Clearing && n.toBuild:
		return NodeWaiting, n.message
	}
	return state, n.message
}

// judgeSetback is judge for an operation that has failed, or is bound to.
func (n *nodeWork) judgeSetback(c course, state NodeState) (NodeState, string) {
	over := c.Status != Processing
	blame := n.blame(c)
	switch {
	case n.undo && state == NodeFailed, n.undo && state != NodeUndone && !over:
		return state, n.message
	case blame != "":
		return NodeFailed, blame
	case !over && c.turnsBack() && (!n.undo && state != NodeDone || n.undo && n.toRestore && n.stage != Restoring):
		return NodeUndoing, n.message
	case over && c.turnsBack() && !c.obstructed:
		return NodeUndone, n.message // also if it made nothing that had to be removed
	case over && state != NodeDone && state != NodeUndone:
		return NodeFailed, "Cut short at: " + n.message
	}
	return state, n.message
}
