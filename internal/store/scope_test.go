package store_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/store/storetest"
)

// farm is an installed deployment: two hosts with two apps each, and a db that is on neither.
// Each instance has a resource and an attribute, and each app a component name.
type farm struct {
	*store.Store
	t          *testing.T
	deployment store.Deployment
}

func newFarm(t *testing.T) farm {
	s, _ := storetest.Open(t)
	d := deployment("farm", "r1")
	d.Plan.Nodes = []plan.Node{
		{Name: "db", Instances: 1},
		{Name: "host", Instances: 2, Machine: "host", PerMachine: 1},
		{Name: "app", Instances: 4, Machine: "host", PerMachine: 2},
	}
	d.Components = appNames(0, 1)
	install := must(s.AcceptInstall(t.Context(), d))
	f := farm{s, t, must(s.Deployment(t.Context(), "farm"))}
	f.build(install)
	must(s.FinishInstall(t.Context(), install.ID))
	return f
}

func appNames(machines ...int) (names []store.ComponentName) {
	for _, machine := range machines {
		for number := 2 * machine; number < 2*machine+2; number++ {
			names = append(names, store.ComponentName{Instance: store.Instance{Node: "app", Number: number}, Name: fmt.Sprint("app-", number)})
		}
	}
	return names
}

func (f farm) instances() (all []store.Instance) {
	for _, node := range must(f.Nodes(f.t.Context(), f.deployment.Incarnation)) {
		for number := range node.Instances {
			all = append(all, store.Instance{Node: node.Name, Number: number})
		}
	}
	return all
}

func (f farm) build(o store.Operation) {
	for _, instance := range f.instances() {
		if r := resource(time.Time{}); o.Scope.Covers(instance) {
			r.Instance = instance
			must(f.BeginCreate(f.t.Context(), o, r))
			require.NoError(f.t, f.SetAttribute(f.t.Context(), o.Incarnation, instance, "made", true))
		}
	}
}

func (f farm) undo(o store.Operation) store.Operation {
	for _, r := range must(f.ToUndo(f.t.Context(), o)) {
		require.NoError(f.t, f.Strike(f.t.Context(), o.Incarnation, r))
	}
	return must(f.FinishUndo(f.t.Context(), o.ID, ""))
}

func (f farm) last() store.Operation { return must(f.LastOperation(f.t.Context(), "farm")) }

// change adds a third machine, takes the second away, or retires the first.
func (f farm) change(kind store.Kind) store.Change {
	all := must(f.Nodes(f.t.Context(), f.deployment.Incarnation))
	c := store.Change{Deployment: f.deployment, Kind: kind, After: f.last().ID, Reason: "a reason"}
	switch kind {
	case store.ScaleOut:
		c.Scope, c.Components = store.NewScope(all, "host", []int{2}, 2), appNames(2)
	case store.ScaleIn:
		c.Scope = store.NewScope(all, "host", []int{1}, 1)
	default:
		c.Scope = store.NewScope(all, "host", []int{0}, 2)
		c.Scope.Refill = true
	}
	return c
}

func (f farm) accept(kind store.Kind) store.Operation {
	return must(f.AcceptChange(f.t.Context(), f.change(kind)))
}

// has checks that the plan and the names are those of a number of machines, and that just some of them are built.
func (f farm) has(planned int, built ...int) {
	f.t.Helper()
	ctx, incarnation := f.t.Context(), f.deployment.Incarnation
	assert.Equal(f.t, store.Installed, must(f.Deployment(ctx, "farm")).State)
	assert.Len(f.t, f.instances(), 1+3*planned)
	assert.Equal(f.t, appNames([]int{0, 1, 2}[:planned]...), must(f.Components(ctx, incarnation)))

	wanted := []store.Instance{{Node: "db"}}
	for _, machine := range built {
		wanted = append(wanted, store.Instance{Node: "host", Number: machine}, appNames(machine)[0].Instance, appNames(machine)[1].Instance)
	}
	var logged []store.Instance
	for _, r := range must(f.Resources(ctx, incarnation)) {
		logged = append(logged, r.Instance)
	}
	assert.ElementsMatch(f.t, wanted, logged, "the undo log")
	for _, node := range []string{"db", "host", "app"} {
		for number := range 6 {
			instance := store.Instance{Node: node, Number: number}
			assert.Equal(f.t, slices.Contains(wanted, instance), f.Attribute(ctx, incarnation, instance, "made", new(bool)) == nil, "the attribute of %v", instance)
		}
	}
}

func TestScaleOutGrowsThePlan(t *testing.T) {
	f := newFarm(t)
	o := f.accept(store.ScaleOut)
	assert.Equal(t, "a reason", must(f.Events(t.Context(), o.ID))[0].Message)
	f.build(o)
	assert.Equal(t, store.Succeeded, must(f.FinishInstall(t.Context(), o.ID)).Status)
	f.has(3, 0, 1, 2)
}

func TestScaleOutThatFailsLeavesAllAsItWas(t *testing.T) {
	f := newFarm(t)
	o := f.accept(store.ScaleOut)
	f.build(o)
	must(f.Abort(t.Context(), o.ID, "no room"))
	assert.Equal(t, "no room", f.undo(o).Cause)
	f.has(2, 0, 1)
}

func TestScaleInShrinksThePlanOnlyOnceItsMachinesAreGone(t *testing.T) {
	f := newFarm(t)
	o := f.accept(store.ScaleIn)
	f.has(2, 0, 1)
	assert.Equal(t, store.Succeeded, f.undo(o).Status)
	f.has(1, 0)
	assert.Equal(t, o.ID, f.last().ID, "nothing follows")
}

func TestRetireIsFollowedByOneReplace(t *testing.T) {
	f := newFarm(t)
	retire := f.accept(store.Retire)
	f.undo(retire)
	f.undo(retire) // as when its last step is repeated
	f.has(2, 1)
	replace := must(f.Unfinished(t.Context(), time.Now()))
	require.Len(t, replace, 1)
	assert.Equal(t, store.Replace, replace[0].Kind)
	f.build(replace[0])
	must(f.FinishInstall(t.Context(), replace[0].ID))
	f.has(2, 0, 1)
}

func TestReplaceThatFailsLeavesThePlaceVacant(t *testing.T) {
	f := newFarm(t)
	f.undo(f.accept(store.Retire))
	replace := f.last()
	f.build(replace)
	must(f.Abort(t.Context(), replace.ID, "no room"))
	f.undo(replace)
	f.has(2, 1)
	assert.Equal(t, replace.ID, f.last().ID, "it is not tried again at once")
}

func TestCleanupKeepsTheScopeOfWhatItTakesOver(t *testing.T) {
	for kind, check := range map[store.Kind]func(farm){
		store.ScaleOut: func(f farm) { f.has(2, 0, 1) },
		store.ScaleIn:  func(f farm) { f.has(1, 0) },
		store.Retire: func(f farm) {
			f.has(2, 1)
			assert.Equal(f.t, store.Replace, f.last().Kind)
		},
	} {
		t.Run(string(kind), func(t *testing.T) {
			f := newFarm(t)
			o := f.accept(kind)
			if kind.Builds() {
				f.build(o)
				must(f.Abort(t.Context(), o.ID, "no room"))
			}
			assert.Contains(t, must(f.FinishUndo(t.Context(), o.ID, "no answer")).Cause, "a cleanup keeps trying: no answer")
			cleanup := f.last()
			require.Equal(t, store.Cleanup, cleanup.Kind)
			assert.Equal(t, o.Scope, cleanup.Scope)
			assert.Equal(t, store.Succeeded, f.undo(cleanup).Status)
			check(f)
		})
	}
}

func TestUninstallTakesOverFromAnyChange(t *testing.T) {
	for name, begin := range map[string]func(farm){
		"scale-out": func(f farm) { f.build(f.accept(store.ScaleOut)) },
		"scale-in":  func(f farm) { f.accept(store.ScaleIn) },
		"retire":    func(f farm) { f.accept(store.Retire) },
		"replace":   func(f farm) { f.undo(f.accept(store.Retire)); f.build(f.last()) },
		"cleanup":   func(f farm) { must(f.FinishUndo(f.t.Context(), f.accept(store.Retire).ID, "no answer")) },
	} {
		for _, removes := range []bool{true, false} {
			t.Run(fmt.Sprint(name, ", which removes its part: ", removes), func(t *testing.T) {
				f, ctx := newFarm(t), t.Context()
				begin(f)
				o := f.last()
				uninstall := must(f.AcceptUninstall(ctx, "farm", store.Request{ID: "r2"}))
				assert.Equal(t, o.ID, must(f.Predecessor(ctx, uninstall)).ID)
				_, err := f.BeginCreate(ctx, o, resource(time.Time{}))
				require.ErrorIs(t, err, store.ErrFenced)
				assert.Equal(t, store.Processing, must(f.FinishInstall(ctx, o.ID)).Status)

				if removes {
					f.undo(o)
				}
				assert.Contains(t, must(f.FinishUndo(ctx, o.ID, "")).Cause, "cancelled by an uninstall")
				assert.Equal(t, uninstall.ID, f.last().ID, "neither a replace nor a cleanup follows")
				for _, r := range must(f.ToUndo(ctx, uninstall)) {
					assert.Contains(t, f.instances(), r.Instance, "the undo takes its order from the plan")
				}
				assert.Equal(t, store.Succeeded, f.undo(uninstall).Status)
				_, err = f.Deployment(ctx, "farm")
				require.ErrorIs(t, err, store.ErrNotFound)
			})
		}
	}
}

func TestChangeNeedsAnIdleDeploymentAsItWasWorkedOut(t *testing.T) {
	f, ctx := newFarm(t), t.Context()
	refused := func(c store.Change, why string) {
		t.Helper()
		_, err := f.AcceptChange(ctx, c)
		require.ErrorAs(t, err, new(*store.ConflictError))
		assert.ErrorContains(t, err, why)
	}
	must(f.AcceptInstall(ctx, deployment("other", "r2", "app-5")))
	refused(f.change(store.ScaleOut), "app-5, which deployment other has")
	f.has(2, 0, 1)

	stale := f.change(store.Retire)
	scaleIn := f.accept(store.ScaleIn)
	refused(f.change(store.Retire), "busy with its scale-in")
	f.undo(scaleIn)
	refused(stale, "try again")

	stale = f.change(store.Retire)
	stale.After = f.undo(must(f.AcceptUninstall(ctx, "farm", store.Request{ID: "r3"}))).ID
	refused(stale, "is not installed")
}
