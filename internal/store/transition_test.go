package store_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/store/storetest"
)

// Updates, heals, cancels, retries and abandons meet steps that fail. Whenever the deployment
// is at rest and not degraded, its plan, its names and its undo log are those of its revision.
func TestAnyCourseOfChangesEndsAtOneRevision(t *testing.T) {
	s, _ := storetest.Open(t)
	endings := map[string]bool{}
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			e := newEstate(t, s, seed)
			for range 70 {
				e.act()
				e.check()
			}
			e.uninstall()
			for _, o := range must(s.Operations(t.Context(), e.id, 1000)) {
				require.NotEqual(t, store.Processing, o.Status)
				endings[fmt.Sprint(o.Kind, " ", o.Status, " ", o.Stage)] = true
			}
		})
	}
	assert.Subset(t, slices.Collect(maps.Keys(endings)), []string{
		"update succeeded pruning", "update failed pruning", "update failed unbuilding", "update failed restoring", "update failed yielding",
		"heal succeeded pruning", "heal failed building", "cleanup succeeded ", "abandon succeeded ",
	}, "the seeds reach every ending")
}

// estate plays the workflows of one deployment. A node's Type is its make: another one means a
// replacement. Each instance has one resource and one component name, which are named after the make.
type estate struct {
	*store.Store
	t           *testing.T
	id          string
	incarnation string
	random      *rand.Rand
	// mishaps is the chance that a step fails.
	mishaps   float64
	requests  int
	revisions map[int][]plan.Node
}

func newEstate(t *testing.T, s *store.Store, seed uint64) *estate {
	e := &estate{Store: s, t: t, id: t.Name(), incarnation: store.NewIncarnation(), random: rand.New(rand.NewPCG(seed, 0))}
	e.revisions = map[int][]plan.Node{1: e.anyPlan()}
	install := must(s.AcceptInstall(t.Context(), e.wanted(store.Install, e.revisions[1])))
	e.build(install, e.revisions[1], func(store.Instance) bool { return true })
	must(s.FinishInstall(t.Context(), install.ID))
	e.mishaps = 0.15
	return e
}

func (e *estate) anyPlan() (all []plan.Node) {
	for _, name := range []string{"a", "b", "c"} {
		if len(all) == 0 && name == "c" || e.random.IntN(4) > 0 {
			all = append(all, plan.Node{Name: name, Type: fmt.Sprint("make", e.random.IntN(4)/3), Instances: e.random.IntN(3)})
		}
	}
	return all
}

func (e *estate) request() store.Request {
	e.requests++
	return store.Request{ID: fmt.Sprint(e.requests), By: "ann"}
}

func (e *estate) names(all []plan.Node) (names []store.ComponentName) {
	for _, node := range all {
		for number := range node.Instances {
			names = append(names, store.ComponentName{Instance: store.Instance{Node: node.Name, Number: number}, Name: fmt.Sprint(e.id, node.Name, node.Type, number)})
		}
	}
	return names
}

func (e *estate) wanted(kind store.Kind, all []plan.Node) store.NewDeployment {
	return store.NewDeployment{ID: e.id, Incarnation: e.incarnation, Kind: kind, Plan: &plan.Plan{Nodes: all}, Components: e.names(all), Request: e.request()}
}

func (e *estate) last() store.Operation { return must(e.LastOperation(e.t.Context(), e.id)) }

func (e *estate) propose(kind store.Kind, all []plan.Node) store.Operation {
	ctx := e.t.Context()
	d, stored := must(e.Deployment(ctx, e.id)), &plan.Plan{Nodes: must(e.Nodes(ctx, e.incarnation))}
	p := store.Proposal{Wanted: e.wanted(kind, all), After: e.last().ID}
	for _, name := range []string{"a", "b", "c"} {
		was, before := stored.Node(name)
		now, after := p.Wanted.Plan.Node(name)
		c := store.NodeChange{Node: name, Action: cmp.Or(d.Unsettled[name], store.Keep), From: was.Instances, To: now.Instances}
		switch {
		case !before && !after:
			continue
		case !before:
			c.Action = store.Add
		case !after:
			c.Action, c.Early = store.Remove, e.random.IntN(3) == 0
		case was.Type != now.Type:
			c.Action = store.Rebuild
		}
		p.Changes = append(p.Changes, c)
	}
	o := must(e.AcceptProposal(ctx, p))
	e.revisions[o.Revision] = all
	return o
}

func (e *estate) heal() {
	if d := must(e.Deployment(e.t.Context(), e.id)); len(d.Unsettled) > 0 {
		e.propose(store.Heal, e.revisions[d.Revision])
	} else {
		must(e.AcceptHeal(e.t.Context(), e.id, "heal", e.request()))
	}
}

func (e *estate) act() {
	ctx, last, dice := e.t.Context(), e.last(), e.random.IntN(12)
	var err error
	switch {
	case last.Status != store.Processing && dice < 4:
		e.heal()
	case last.Status != store.Processing:
		e.propose(store.Update, e.anyPlan())
	case last.Kind == store.Cleanup && dice < 5:
		_, err = e.Supersede(ctx, last.ID, []store.Kind{store.Cleanup, store.Abandon}[dice%2], e.request())
	case dice == 0:
		_, err = e.Cancel(ctx, last.ID, "ann")
	case dice == 1 && last.Kind.Revises() && last.Stage != store.Pending:
		assert.Equal(e.t, last, must(e.Advance(ctx, last.ID, store.Pending, "a stale report")))
	default:
		e.walk()
	}
	if err != nil {
		require.ErrorAs(e.t, err, new(*store.ConflictError))
	}
}

// walk takes the operation whose turn it is through one stage.
func (e *estate) walk() {
	ctx, o := e.t.Context(), e.last()
	if earlier, err := e.Predecessor(ctx, o); err == nil {
		o = earlier
	}
	var failure string
	if o.MayRemove() && !o.GivesWay() && o.Kind != store.Abandon {
		failure = e.remove(o)
	} else if o.MayCreate() {
		t := must(e.Transition(ctx, o.ID))
		side := map[store.Stage]store.Side{store.Building: t.To, store.Restoring: t.From}[o.Stage]
		failure = e.build(o, side.Nodes, func(instance store.Instance) bool {
			return slices.ContainsFunc(t.Changes, func(c store.NodeChange) bool {
				return c.Fresh().Covers(instance) || c.Node == instance.Node && c.Action == store.Modify
			})
		})
	}
	if o.Kind.Revises() {
		must(e.Advance(ctx, o.ID, o.Stage, failure))
	} else {
		must(e.FinishUndo(ctx, o.ID, failure))
	}
}

func (e *estate) fails() bool { return e.random.Float64() < e.mishaps }

// build makes only what is missing. What a step finds in the log, it takes for its own.
func (e *estate) build(o store.Operation, all []plan.Node, chosen func(store.Instance) bool) (failure string) {
	for _, c := range e.names(all) {
		if !chosen(c.Instance) {
			continue
		}
		r := resource(time.Time{})
		r.Instance, r.Name = c.Instance, c.Name
		if must(e.BeginCreate(e.t.Context(), o, r)); e.fails() {
			return "it does not start"
		}
	}
	return ""
}

func (e *estate) remove(o store.Operation) (failure string) {
	for _, r := range must(e.ToUndo(e.t.Context(), o)) {
		if _, err := e.BeginRemove(e.t.Context(), o, r.Position); err != nil {
			require.ErrorIs(e.t, err, store.ErrFenced)
			return "cancelled"
		}
		if e.fails() {
			if failure = "it does not go"; o.Stage == store.Clearing {
				break
			}
		} else {
			require.NoError(e.t, e.Strike(e.t.Context(), e.incarnation, r))
		}
	}
	return failure
}

func (e *estate) check() {
	t, ctx := e.t, e.t.Context()
	d, stored := must(e.Deployment(ctx, e.id)), must(e.Nodes(ctx, e.incarnation))
	var logged []store.ComponentName
	for _, r := range must(e.Resources(ctx, e.incarnation)) {
		logged = append(logged, store.ComponentName{Instance: r.Instance, Name: r.Name})
	}
	require.Subset(t, e.names(stored), logged, "an undo reads the node that made what it removes")
	require.Equal(t, store.Installed, d.State)
	if e.last().Status == store.Processing {
		return
	}
	for _, r := range must(e.Revisions(ctx, e.incarnation, 1000, 1000)) {
		require.NotEqual(t, store.Proposed, r.Standing)
		require.Equal(t, r.Number == d.Revision, r.Standing == store.Current)
	}
	for _, c := range e.names(stored) {
		require.True(t, slices.Contains(logged, c) || d.Unsettled[c.Node] == store.Rebuild, "%v is missing, and the next change would not know", c)
	}
	if last := e.last(); last.Kind == store.Heal && last.Stage != store.Pending && len(d.Unsettled) > 0 {
		require.Contains(t, last.Cause, "degraded")
	}
	if len(d.Unsettled) == 0 {
		require.Equal(t, e.revisions[d.Revision], stored)
		require.ElementsMatch(t, e.names(stored), must(e.Components(ctx, e.incarnation)))
	}
}

func (e *estate) uninstall() {
	ctx := e.t.Context()
	must(e.AcceptUninstall(ctx, e.id, e.request()))
	for range 100 {
		if e.last().Status == store.Processing {
			e.walk()
		}
	}
	_, err := e.Deployment(ctx, e.id)
	require.ErrorIs(e.t, err, store.ErrNotFound)
	require.Empty(e.t, must(e.Resources(ctx, e.incarnation)))
}

// calm returns an estate with one instance of node a, in which no step fails.
func calm(t *testing.T) *estate {
	s, _ := storetest.Open(t)
	e := newEstate(t, s, 0)
	e.mishaps = 0
	e.walkUntil(e.propose(store.Update, []plan.Node{{Name: "a", Type: "first", Instances: 1}}), "")
	return e
}

// walkUntil returns the operation in a stage or, given "", once it is over.
func (e *estate) walkUntil(o store.Operation, stage store.Stage) store.Operation {
	for ; o.Status == store.Processing && o.Stage != stage; o = must(e.Operation(e.t.Context(), o.ID)) {
		e.walk()
	}
	return o
}

func TestStepOfAnEarlierStageCanDoNoHarm(t *testing.T) {
	e, ctx := calm(t), t.Context()
	old := must(e.Resources(ctx, e.incarnation))[0]
	// The clock tells two entries of one position apart.
	require.Eventually(t, func() bool { return time.Since(old.RecordedAt) > time.Millisecond }, time.Minute, time.Millisecond)
	building := e.walkUntil(e.propose(store.Update, []plan.Node{{Name: "a", Type: "second", Instances: 1}, {Name: "b", Instances: 1}}), store.Building)
	late := resource(time.Time{})
	late.Node = "b"
	require.Equal(t, old.Position, must(e.BeginCreate(ctx, building, late)).Position)
	clearing := building
	clearing.Stage = store.Clearing
	_, err := e.BeginRemove(ctx, clearing, old.Position)
	require.ErrorIs(t, err, store.ErrFenced, "a late undo spares the newer entry")
	require.NoError(t, e.Strike(ctx, e.incarnation, old))
	assert.Len(t, must(e.Resources(ctx, e.incarnation)), 1, "a late strike spares the newer entry")

	must(e.Cancel(ctx, building.ID, "ann"))
	restoring := e.walkUntil(building, store.Restoring)
	_, err = e.BeginCreate(ctx, building, late)
	require.ErrorIs(t, err, store.ErrFenced, "no undo would find a node that has left the plan")
	assert.Equal(t, "cancelled by ann; revision 2 is in place again", e.walkUntil(restoring, "").Cause)
	e.check()
}

func TestNameThatIsTakenMeanwhileLeavesADeploymentDegraded(t *testing.T) {
	e, ctx := calm(t), t.Context()
	name := must(e.Components(ctx, e.incarnation))[0].Name
	update := e.walkUntil(e.propose(store.Update, []plan.Node{{Name: "a", Type: "second", Instances: 1}}), store.Building)
	must(e.AcceptInstall(ctx, deployment("other", "r1", name)))
	must(e.Cancel(ctx, update.ID, "ann"))
	assert.Regexp(t, "which deployment other has.*degraded", e.walkUntil(update, "").Cause)

	_, healErr := e.AcceptHeal(ctx, e.id, "drift", e.request())
	_, scaleErr := e.AcceptChange(ctx, store.Change{Deployment: store.Deployment{ID: e.id}, Kind: store.ScaleIn, After: update.ID})
	assert.Regexp(t, "degraded.*\n.*degraded", errors.Join(healErr, scaleErr))

	another := e.walkUntil(e.propose(store.Update, []plan.Node{{Name: "a", Type: "third", Instances: 1}}), store.Building)
	must(e.Cancel(ctx, another.ID, "ann"))
	assert.Equal(t, "cancelled by ann; the deployment is degraded, as it was before", e.walkUntil(another, "").Cause)
}

func TestWayBackSparesWhatClearingHadNotReached(t *testing.T) {
	e, ctx := calm(t), t.Context()
	pair := func(kind string) []plan.Node {
		return []plan.Node{{Name: "a", Type: kind, Instances: 1}, {Name: "b", Type: kind, Instances: 1, DependsOn: []string{"a"}}}
	}
	e.walkUntil(e.propose(store.Update, pair("first")), "")
	before := must(e.Resources(ctx, e.incarnation))
	update := e.walkUntil(e.propose(store.Update, pair("second")), store.Clearing)
	require.Equal(t, "b", must(e.BeginRemove(ctx, update, before[0].Position)).Node)
	must(e.Cancel(ctx, update.ID, "ann"))
	_, err := e.BeginRemove(ctx, update, before[1].Position)
	require.ErrorIs(t, err, store.ErrFenced)

	unbuilding := e.walkUntil(update, store.Unbuilding)
	assert.Equal(t, before[:1], must(e.ToUndo(ctx, unbuilding)))
	assert.Equal(t, "cancelled by ann; revision 3 is in place again", e.walkUntil(unbuilding, "").Cause)
	assert.Contains(t, must(e.Resources(ctx, e.incarnation)), before[1])
	e.check()
}

func TestNameThatALingeringInstanceHasEndsAChange(t *testing.T) {
	e, ctx := calm(t), t.Context()
	name := must(e.Components(ctx, e.incarnation))[0].Name
	rename := func(early bool) store.Operation {
		p := store.Proposal{Wanted: e.wanted(store.Update, []plan.Node{{Name: "b", Instances: 1}}), After: e.last().ID, Changes: []store.NodeChange{
			{Node: "a", Action: store.Remove, From: 1, Early: early}, {Node: "b", Action: store.Add, To: 1},
		}}
		p.Wanted.Components[0].Name = name
		return must(e.AcceptProposal(ctx, p))
	}
	assert.Equal(t, "node a still has the component name "+name+"; revision 2 is in place again", e.walkUntil(rename(false), "").Cause)

	building := e.walkUntil(rename(true), store.Building)
	e.mishaps = 1
	assert.Regexp(t, "node b still has the component name .*degraded", e.walkUntil(building, "").Cause)
}
