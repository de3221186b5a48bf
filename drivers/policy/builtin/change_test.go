package builtin_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/builtin"
	"github.com/loopwright/loopwright/internal/database/databasetest"
)

func pushed(id, version string, limit int) policy.Policy {
	return policy.Policy{ID: id, Body: fmt.Appendf(nil, `{"policyVersion": %q,  "config": {"limit": %d.0}}`, version, limit)}
}

// standing is a policy's body, or else why it has none.
func standing(t *testing.T, store *builtin.Store, id string) string {
	t.Helper()
	p, err := store.Latest(t.Context(), id)
	switch {
	case errors.Is(err, policy.ErrRemoved):
		return "removed"
	case errors.Is(err, policy.ErrNotFound):
		return "not found"
	}
	require.NoError(t, err)
	return string(p.Body)
}

func TestEveryWriteIsAnnouncedAfterItsCommit(t *testing.T) {
	var (
		store   *builtin.Store
		heard   []string
		failure error
	)
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	store = builtin.New(databasetest.Open(t), func(announcing context.Context, notices ...policy.Notice) error {
		assert.Nil(t, announcing.Done(), "a hang-up could cancel it")
		assert.Equal(t, []policy.Notice{{ID: "p"}}, notices)
		heard = append(heard, standing(t, store, "p"))
		return failure
	})

	failure = errors.New("no answer")
	_, err := store.Put(ctx, "p", json.RawMessage(`{"n": 1}`))
	require.ErrorIs(t, err, builtin.ErrUnannounced)
	failure = nil
	p, err := store.Put(ctx, "p", json.RawMessage(`{"n": 1}`))
	require.NoError(t, err)

	failure = errors.New("no answer")
	require.ErrorIs(t, store.Delete(ctx, "p"), builtin.ErrUnannounced)
	failure = nil
	require.ErrorIs(t, store.Delete(ctx, "p"), policy.ErrNotFound)
	require.ErrorIs(t, store.Delete(ctx, "never"), policy.ErrNotFound)

	assert.Equal(t, []string{string(p.Body), string(p.Body), "removed", "removed"}, heard)
	assert.Equal(t, "not found", standing(t, store, "never"))
}

func TestRevisions(t *testing.T) {
	store := builtin.New(databasetest.Open(t), nil)
	for n := range 101 {
		require.NoError(t, store.Push(t.Context(), builtin.Pushed{Latest: []policy.Policy{pushed("p", "7", n), pushed("p", "7", n)}}))
	}
	p, err := store.Put(t.Context(), "p", json.RawMessage(`{"n": 1}`))
	require.NoError(t, err)
	require.NoError(t, store.Delete(t.Context(), "p"))

	revisions, err := store.Revisions(t.Context(), "p")
	require.NoError(t, err)
	require.Len(t, revisions, 100)
	assert.WithinDuration(t, time.Now(), revisions[0].Time, time.Hour)
	assert.Equal(t, []builtin.Revision{
		{Number: 103, Time: revisions[0].Time, Origin: builtin.FromAPI, Removed: true},
		{Number: 102, Time: revisions[1].Time, Origin: builtin.FromAPI, Version: "8", Digest: p.Digest(), Body: p.Body},
	}, revisions[:2])
	assert.Equal(t, builtin.FromPolicyHandler, revisions[2].Origin)
	assert.EqualValues(t, 4, revisions[99].Number)
}

func TestPush(t *testing.T) {
	store := builtin.New(databasetest.Open(t), nil)
	latest := func(version string, limit int) []policy.Policy { return []policy.Policy{pushed("p", version, limit)} }
	body := func(version string, limit int) string { return string(pushed("p", version, limit).Body) }
	for _, step := range []struct {
		name    string
		message builtin.Pushed
		want    string
	}{
		{"as sent", builtin.Pushed{Latest: latest("10", 1)}, body("10", 1)},
		{"older", builtin.Pushed{Latest: latest("9", 2)}, body("10", 1)},
		{"same version, other content", builtin.Pushed{Latest: latest("10", 3)}, body("10", 3)},
		{"no config", builtin.Pushed{Latest: []policy.Policy{{ID: "p", Body: []byte(`{"policyVersion": "11"}`)}, {ID: "p"}}}, body("10", 3)},
		{"older in a catch-up", builtin.Pushed{CatchUp: true, Latest: latest("8", 4)}, body("8", 4)},
		{"absent", builtin.Pushed{CatchUp: true, Removed: []string{"p"}}, "not found"},
		{"removed", builtin.Pushed{Removed: []string{"p"}}, "removed"},
		{"still removed", builtin.Pushed{CatchUp: true, Removed: []string{"p"}}, "removed"},
		{"overtaken by the removal", builtin.Pushed{Latest: latest("4", 5)}, "removed"},
		{"created anew", builtin.Pushed{Latest: latest("1.0.0", 5)}, body("1.0.0", 5)},
	} {
		require.NoError(t, store.Push(t.Context(), step.message), step.name)
		require.Equal(t, step.want, standing(t, store, "p"), step.name)
	}
	assert.Equal(t, "p.11.xml", put(t, store, "p", `{"n": 1}`))
}

func TestARefusedPushChangesNothing(t *testing.T) {
	store := builtin.New(databasetest.Open(t), nil)
	for _, bad := range []policy.Policy{pushed("a\nb", "1", 1), {ID: "q", Body: []byte(`{"config":`)}, {ID: "q", Body: make([]byte, 150<<20)}} {
		assert.ErrorIs(t, store.Push(t.Context(), builtin.Pushed{Latest: []policy.Policy{pushed("p", "1", 1), bad}}), builtin.ErrInvalid)
	}
	assert.Equal(t, "not found", standing(t, store, "p"))
}

func TestListing(t *testing.T) {
	store := builtin.New(databasetest.Open(t), nil)
	put(t, store, "s.b", `{"priority": 1}`)
	put(t, store, "s.a", `{"priority": 2}`)
	put(t, store, "s.gone", `{"priority": 0}`)
	require.NoError(t, store.Delete(t.Context(), "s.gone"))

	ids, err := store.IDs(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"s.a", "s.b"}, ids)

	best, err := store.Matching(t.Context(), policy.Filter{PolicyName: `s\..*`, ONAPName: "DCAE", Unique: true})
	require.NoError(t, err)
	require.Len(t, best, 1)
	assert.Equal(t, standing(t, store, "s.b"), string(best[0].Body))
}
