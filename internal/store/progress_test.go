package store_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/store/storetest"
)

// watched plays the steps of an operation on a deployment whose node "bare" has none.
type watched struct {
	*store.Store
	t        *testing.T
	wanted   store.NewDeployment
	id       string
	progress *store.Progress
	undo     bool
}

func watchInstall(t *testing.T) *watched {
	t.Parallel()
	s, _ := storetest.Open(t)
	w := &watched{Store: s, t: t, wanted: deployment("loop", "r1")}
	w.wanted.Plan = &plan.Plan{Nodes: []plan.Node{
		{Name: "bare", Instances: 1}, {Name: "none"}, {Name: "db", Instances: 2, DependsOn: []string{"bare"}},
		{Name: "side", Instances: 1}, {Name: "app", Instances: 1, DependsOn: []string{"db"}},
	}}
	w.follow(s.AcceptInstall(t.Context(), w.wanted))
	return w
}

func watchChange(t *testing.T, kind store.Kind, changes ...store.NodeChange) *watched {
	w := watchInstall(t)
	must(w.FinishInstall(t.Context(), w.id))
	w.wanted.Kind, w.wanted.Request.ID = kind, "r2"
	w.follow(w.AcceptProposal(t.Context(), store.Proposal{Wanted: w.wanted, After: w.id, Changes: changes}))
	w.advance("", store.Clearing)
	return w
}

func (w *watched) follow(o store.Operation, err error) {
	require.NoError(w.t, err)
	w.id = o.ID
	w.progress, _, err = w.Follow(w.t.Context(), o.ID)
	require.NoError(w.t, err)
}

func (w *watched) stage() store.Stage { return must(w.Operation(w.t.Context(), w.id)).Stage }

func (w *watched) advance(failure string, to store.Stage) {
	require.Equal(w.t, to, must(w.Advance(w.t.Context(), w.id, w.stage(), failure)).Stage)
	w.undo = to != store.Building
}

func (w *watched) say(node string, instance int, types ...store.EventType) {
	for _, what := range types {
		e := store.Event{Level: store.Info, Type: what, Undo: w.undo, Stage: w.stage(), Node: node, Instance: instance, Message: fmt.Sprint(node, " ", what, " ", w.undo)}
		if e.Peers = 1; node == "db" {
			e.Peers = 2
		}
		require.NoError(w.t, w.Report(w.t.Context(), w.id, e))
	}
}

func (w *watched) shows(want string) {
	w.t.Helper()
	must(w.progress.Refresh(w.t.Context()))
	var states []string
	for _, n := range w.progress.Nodes() {
		states = append(states, n.Node+":"+string(n.State))
	}
	assert.Equal(w.t, want, strings.Join(states, " "))
}

func TestARetryIsNotHiddenByWhatFinishedBesideIt(t *testing.T) {
	w := watchInstall(t)
	w.say("side", 0, store.StepRetrying)
	w.say("db", 0, store.StepStarted, store.InstanceDone)
	w.say("side", 0, store.StepRetrying, store.StepRetrying)
	last := must(w.LastEvent(t.Context(), w.id))
	assert.Equal(t, "side", last.Node)
	assert.Equal(t, 4, last.Position, "it is told once more, and only once")
}

func TestProgressOfAnInstallAndAnUninstall(t *testing.T) {
	w, ctx := watchInstall(t), t.Context()
	w.shows("bare:waiting db:waiting side:waiting app:waiting")
	w.say("db", 0, store.StepStarted, store.InstanceDone)
	w.shows("bare:done db:running side:waiting app:waiting")
	assert.Equal(t, "db started false", must(w.LastEvent(ctx, w.id)).Message)
	w.say("db", 1, store.StepStarted, store.StepRetrying, store.Note)
	w.shows("bare:done db:retrying side:waiting app:waiting")
	w.say("db", 1, store.InstanceDone)
	w.shows("bare:done db:done side:waiting app:waiting")
	must(w.BeginCreate(ctx, w.progress.Operation, store.Resource{Instance: store.Instance{Node: "app"}, Kind: "component", Handle: []byte("{}")}))
	w.follow(w.FinishInstall(ctx, w.id))
	w.shows("bare:done db:done side:done app:done")

	w.follow(w.AcceptUninstall(ctx, "loop", store.Request{ID: "r2"}))
	w.shows("app:waiting")
	w.undo = true
	w.say("app", 0, store.StepStarted)
	w.shows("app:undoing")
	w.say("app", 0, store.StepFailed)
	must(w.FinishUndo(ctx, w.id, "no answer"))
	w.shows("app:failed")
}

func TestProgressKeepsWhereAnInstallFailed(t *testing.T) {
	w, ctx := watchInstall(t), t.Context()
	w.say("side", 0, store.StepStarted, store.StepRetrying)
	w.say("db", 0, store.StepStarted, store.StepFailed)
	w.say("db", 1, store.StepStarted)
	must(w.Abort(ctx, w.id, "db failed"))
	w.shows("db:failed side:undoing")
	w.undo = true
	w.say("db", 0, store.StepStarted, store.InstanceDone)
	w.shows("db:undoing side:undoing")
	w.say("db", 1, store.StepStarted, store.InstanceDone)
	must(w.FinishUndo(ctx, w.id, ""))
	w.shows("db:failed side:undone")
	assert.Equal(t, "db failed false", w.progress.Nodes()[0].Message)
}

func TestProgressBlamesTheStepThatStalled(t *testing.T) {
	w := watchInstall(t)
	w.say("db", 0, store.StepStarted)
	w.say("side", 0, store.StepStarted, store.Note)
	must(w.Abort(t.Context(), w.id, "not done in time (last: side note false)"))
	must(w.FinishUndo(t.Context(), w.id, ""))
	w.shows("db:undone side:failed")
}

func TestProgressOfAMachineThatIsAskedForAgain(t *testing.T) {
	w := watchInstall(t)
	w.say("side", 0, store.StepStarted, store.StepFailed, store.StepRetrying, store.Note)
	w.shows("bare:waiting db:waiting side:retrying app:waiting")
	w.say("side", 0, store.StepStarted, store.StepRetrying)
	must(w.Cancel(t.Context(), w.id, "someone"))
	must(w.FinishUndo(t.Context(), w.id, ""))
	w.shows("side:undone")
}

func TestProgressOfAnUpdateAndItsWayBack(t *testing.T) {
	w := watchChange(t, store.Update, store.NodeChange{Node: "db", Action: store.Keep, From: 2, To: 2},
		store.NodeChange{Node: "side", Action: store.Rebuild, From: 1, To: 1}, store.NodeChange{Node: "app", Action: store.Modify, From: 1, To: 1})
	w.shows("side:waiting app:waiting")
	w.say("side", 0, store.StepStarted)
	w.shows("side:undoing app:waiting")
	w.say("side", 0, store.InstanceDone)
	w.shows("side:waiting app:waiting")

	w.advance("", store.Building)
	w.say("side", 0, store.StepStarted, store.InstanceDone)
	w.say("app", 0, store.StepStarted, store.StepFailed)
	w.shows("side:done app:failed")

	w.advance("app failed", store.Unbuilding)
	w.say("side", 0, store.StepStarted, store.InstanceDone)
	w.shows("side:undoing app:failed")

	w.advance("", store.Restoring)
	w.say("side", 0, store.StepStarted, store.InstanceDone)
	w.say("app", 0, store.StepStarted)
	w.shows("side:undone app:undoing")
	w.say("app", 0, store.InstanceDone)
	w.follow(w.Advance(t.Context(), w.id, store.Restoring, ""))
	w.shows("side:undone app:failed")
}

func TestProgressOfAHealWhichIsNeverUndone(t *testing.T) {
	w := watchChange(t, store.Heal)
	w.advance("", store.Building)
	w.say("side", 0, store.StepStarted, store.InstanceDone)
	w.say("db", 0, store.StepStarted)
	w.say("app", 0, store.StepStarted, store.StepFailed)
	w.advance("app failed", store.Building)
	w.shows("db:failed side:done app:failed")
	assert.Equal(t, "Cut short at: db started false", w.progress.Nodes()[0].Message)
}
