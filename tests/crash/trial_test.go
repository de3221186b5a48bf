package crash_test

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/wire"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/rig"
)

// trial is one telling of a story. The first has no faults, and what it finds outside after each move is what all others must.
type trial struct {
	*laboratory
	t         *testing.T
	id, cloud string
	story     *story
	faults    []fault
	// moves counts those that are done.
	moves int
	// hindrance is a story's own, and stands around each step.
	hindrance atomic.Pointer[rig.Interceptor]

	mutex   sync.Mutex
	pending []fault
	// reached holds the steps that came after the last fault.
	reached []step
	// cancelled is the operation that the API has agreed to cancel.
	cancelled string
}

// try returns nil if the trial fails, or is left out by -run.
func (l *laboratory) try(parent *testing.T, s *story, faults []fault) (passed *trial) {
	if s.shares != "" {
		s.turn.Lock()
		defer s.turn.Unlock()
	}
	cloud := <-l.freeClouds
	defer func() { l.freeClouds <- cloud }()
	parent.Run(fmt.Sprint(s.name, faults), func(tt *testing.T) {
		t := &trial{laboratory: l, t: tt, id: fmt.Sprintf("t%05d", l.lastID.Add(1)), cloud: cloud, story: s, faults: faults, pending: faults}
		for _, prefix := range []string{t.id, cmp.Or(s.shares, t.id)} {
			l.trials.Store(prefix, t)
			defer l.trials.Delete(prefix)
		}
		defer t.explain()
		s.tell(t)
		require.Equal(tt, s.leaves, t.outside(), "at the end")
		if !tt.Failed() {
			t.mutex.Lock()
			defer t.mutex.Unlock()
			require.False(tt, t.cancelled != "" && t.tookEffect(t.cancelled), "a cancelled operation took effect")
			passed = &trial{story: s, faults: faults, pending: t.pending, reached: slices.Clone(t.reached)}
		}
	})
	return passed
}

func (t *trial) explain() {
	if operations, _ := t.Store.Operations(t.t.Context(), t.id, 20); t.t.Failed() {
		for _, o := range slices.Backward(operations) {
			t.t.Log(o.Kind, o.Status, o.Stage, o.Cause)
		}
	}
}

// until asks less often than the harness does, since many trials wait at once.
func (t *trial) until(what string, holds func() bool) {
	t.t.Helper()
	ticks := time.Tick(100 * time.Millisecond)
	harness.Until(t.t, what, func() bool { <-ticks; return holds() })
}

// rest waits until every operation on the deployment has a final status.
func (t *trial) rest() {
	t.until("every operation has ended", func() bool {
		operations, err := t.Store.Operations(t.t.Context(), t.id, 5)
		require.NoError(t.t, err)
		return !slices.ContainsFunc(operations, func(o store.Operation) bool { return o.Status == store.Processing })
	})
}

// arrived judges the end of a move.
func (t *trial) arrived() {
	t.t.Helper()
	if t.moves++; t.faults == nil {
		t.story.worlds = append(t.story.worlds, t.outside())
		t.t.Logf("after move %d:\n%s", t.moves, strings.Join(t.story.worlds[t.moves-1], "\n"))
	}
	t.stayed()
}

// stayed requires that all is as the last move left it.
func (t *trial) stayed() {
	t.t.Helper()
	var wanted []string
	if t.moves > 0 {
		wanted = t.story.worlds[t.moves-1]
	}
	require.Empty(t.t, difference(wanted, t.outside()), "after move %d", t.moves)
}

// ask returns the id of the operation that a request has begun, or "" if it was turned away.
func (t *trial) ask(method, route string, body any) string {
	reply := harness.Do(t.t, method, t.URL("/api/v1/"+strings.ReplaceAll(route, "ID", t.id)), harness.JSON(t.t, body))
	if reply.Status != http.StatusAccepted {
		t.t.Log(route, reply.Status, reply.Body)
		return ""
	}
	accepted := harness.Decode[struct {
		wire.Accepted
		OperationID string `json:"operation_id"`
	}](t.t, reply, http.StatusAccepted)
	return cmp.Or(accepted.Operation.ID, accepted.OperationID)
}

// move asks for an operation until it takes effect. One that fails must be undone, unless there is no way back from it.
// A step that is tried again must succeed, so a lost reply is no reason to fail.
func (t *trial) move(method, route string, body any) {
	t.t.Helper()
	grave := slices.DeleteFunc(slices.Clone(t.faults), func(f fault) bool { return f.mishap == replyLost })
	for range len(grave) + 1 {
		id := t.ask(method, route, body)
		t.rest()
		if t.tookEffect(id) {
			t.arrived()
			return
		}
		for heals := 0; t.isDegraded(); heals++ {
			require.Less(t.t, heals, len(t.faults), "a heal fails with no fault left")
			t.ask(http.MethodPost, "deployments/ID/heal", wire.Consent{Destroy: true})
			t.rest()
		}
		if !strings.HasSuffix(route, "heal") { // it has nothing to go back to
			t.stayed()
		}
	}
	require.FailNow(t.t, route+" fails with no fault left")
}

func (t *trial) isDegraded() bool {
	d, _ := t.Store.Deployment(t.t.Context(), t.id) // one that is gone is not
	return len(d.Unsettled) > 0
}

func (t *trial) tookEffect(operationID string) bool {
	o, err := t.Store.Operation(t.t.Context(), operationID)
	if errors.Is(err, store.ErrNotFound) {
		return false
	}
	require.NoError(t.t, err)
	return o.Status == store.Succeeded || o.Stage == store.Pruning || slices.Contains([]store.Kind{store.Uninstall, store.ScaleIn, store.Disown}, o.Kind)
}

func (t *trial) order(blueprint string) wire.Install {
	inputs := harness.Inputs{"name": t.id}
	if blueprint == "machine" {
		inputs["cloud"] = t.cloud
	}
	return wire.Install{ID: t.id, ServiceTypeID: t.types[blueprint], Inputs: inputs}
}

func (t *trial) install(blueprint string) {
	t.t.Helper()
	t.move(http.MethodPost, "deployments", t.order(blueprint))
	require.NotEmpty(t.t, t.story.worlds[0])
}

func (t *trial) uninstall() { t.t.Helper(); t.move(http.MethodDelete, "deployments/ID", struct{}{}) }

// scheduled runs a workflow as its schedule would. It need not succeed, since the next run is its retry.
func (t *trial) scheduled(workflowType string) {
	run, err := t.Temporal.ExecuteWorkflow(t.t.Context(), client.StartWorkflowOptions{
		ID: t.id + ":" + workflowType, TaskQueue: activities.WorkflowPool, WorkflowRunTimeout: harness.Patience,
	}, workflowType)
	require.NoError(t.t, err)
	if err := run.Get(t.t.Context(), nil); err != nil {
		require.NotEmpty(t.t, t.faults, "%v", err)
	}
}

// since returns a condition that holds once a time has passed.
func since(wait time.Duration) func() bool {
	began := time.Now()
	return func() bool { return time.Since(began) > wait }
}
