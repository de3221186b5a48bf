package store_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/store/storetest"
)

// Requests and workflow steps, stale ones included, arrive in any order. Whatever
// that is, one operation holds the deployment, and nothing is forgotten.
func TestAnyOrderOfEventsKeepsThePromise(t *testing.T) {
	s, _ := storetest.Open(t)
	for seed := range uint64(10) {
		w := &world{t: t, store: s, id: fmt.Sprint("loop", seed), random: rand.New(rand.NewPCG(seed, 0)), final: map[string]store.Operation{}}
		for range 150 {
			w.act()
			w.check()
		}
	}
}

type world struct {
	t      *testing.T
	store  *store.Store
	id     string
	random *rand.Rand
	final  map[string]store.Operation
}

func (w *world) act() {
	ctx, request := w.t.Context(), fmt.Sprint("r", w.random.IntN(3))
	recent := must(w.store.Operations(ctx, w.id, 3))
	action := w.random.IntN(9)
	if len(recent) == 0 || action == 0 {
		if _, err := w.store.AcceptInstall(ctx, deployment(w.id, request, w.id)); err != nil {
			require.ErrorAs(w.t, err, new(*store.ConflictError))
		}
		return
	}
	o := recent[w.random.IntN(len(recent))]
	_, err := w.store.Predecessor(ctx, o)
	hasTurn := errors.Is(err, store.ErrNotFound)
	switch {
	case action == 1:
		if _, err := w.store.AcceptUninstall(ctx, w.id, store.Request{ID: request}); err != nil {
			require.ErrorIs(w.t, err, store.ErrNotFound)
		}
	case action <= 3:
		_, err := w.store.BeginCreate(ctx, o, resource(time.Now()))
		require.Equal(w.t, o.MayCreate(), err == nil)
	case action == 4:
		must(w.store.Abort(ctx, o.ID, "broken"))
	case action == 5:
		must(w.store.FinishInstall(ctx, o.ID))
	case action == 6 && hasTurn && o.MayRemove():
		for _, r := range must(w.store.ToUndo(ctx, o)) {
			require.NoError(w.t, w.store.Strike(ctx, o.Incarnation, r))
		}
	case hasTurn:
		must(w.store.FinishUndo(ctx, o.ID, ""))
	}
}

func (w *world) check() {
	t, ctx := w.t, w.t.Context()
	d, err := w.store.Deployment(ctx, w.id)
	if err != nil {
		require.ErrorIs(t, err, store.ErrNotFound)
	}
	running := 0
	for i, o := range must(w.store.Operations(ctx, w.id, 5)) {
		owns := len(must(w.store.Resources(ctx, o.Incarnation))) > 0
		if o.Status == store.Processing {
			running++
			require.Equal(t, d.Incarnation, o.Incarnation, "operations on two incarnations never overlap")
			require.False(t, o.MayCreate() && i > 0, "only the newest operation may create")
			continue
		}
		if before, seen := w.final[o.ID]; seen {
			require.Equal(t, before, o, "a final status never changes")
		}
		w.final[o.ID] = o
		require.False(t, owns && o.Kind != store.Install && o.Status == store.Succeeded, "success while something remains")
		require.False(t, owns && (o.Incarnation != d.Incarnation || d.State == store.Undone), "something was forgotten")
	}
	atRest := d.State == "" || d.State == store.Installed || d.State == store.Undone
	require.Equal(t, atRest, running == 0, "state %q with %d operations running", d.State, running)
}
