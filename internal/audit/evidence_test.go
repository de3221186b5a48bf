package audit_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/audit"
	"github.com/loopwright/loopwright/internal/database/databasetest"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

func bookWith(t *testing.T, rows ...string) *audit.Book {
	db := databasetest.Open(t)
	for _, row := range append([]string{`deployments (id, incarnation, service_type_id, state, created_at) VALUES ('d', 'i', 't', 'installed', 1)`}, rows...) {
		_, err := db.Exec(t.Context(), `INSERT INTO `+row)
		require.NoError(t, err)
	}
	return audit.New(db)
}

func TestEntriesIncludeTheMarksOfAnAdoption(t *testing.T) {
	t.Parallel()
	book := bookWith(t, `resources (incarnation, position, node, instance, kind, name, target, handle, confirmed, in_flight_until, recorded_at) VALUES
		('i', 1, 'n', 0, 'component', 'made', '', '{}', 1, 0, 0), ('i', 2, 'n', 0, '`+store.MarkKind("component")+`', 'adopted', '', '{}', 0, 0, 0),
		('i', 3, 'n', 0, 'database', 'other', '', '{}', 1, 0, 0)`)
	entries, err := book.Entries(t.Context(), "component")
	require.NoError(t, err)
	require.Len(t, entries, 2)
	for _, e := range entries {
		assert.Equal(t, e.Name == "made", e.Due)
		assert.Equal(t, e.Name == "adopted", e.Borrowed)
	}
}

func TestOffersAreAddedUpAndRecounted(t *testing.T) {
	t.Parallel()
	book := bookWith(t, `providers VALUES ('p', NULL, '', '{}', '{}')`,
		`offers VALUES ('p', 'right', '{}', 10, 3, 1), ('p', 'high', '{}', 10, 4, 1), ('p', 'low', '{}', NULL, 1, 1)`,
		`allotments VALUES ('i', 'n', 0, 'a', 'p', 'right', 3, 0), ('i', 'n', 0, 'b', 'p', 'low', 2, 0)`)
	wrong, err := book.Miscounts(t.Context())
	require.NoError(t, err)
	require.Len(t, wrong, 2)
	for _, m := range wrong {
		assert.Equal(t, m.Offer == "high", m.TooHigh())
		require.NoError(t, book.Recount(t.Context(), m.Provider, m.Offer))
	}
	wrong, err = book.Miscounts(t.Context())
	require.NoError(t, err)
	assert.Empty(t, wrong)
}

func TestWhatADisownLeftIsHeldButNotDue(t *testing.T) {
	t.Parallel()
	db, ctx := databasetest.Open(t), t.Context()
	s, err := store.Open(ctx, db)
	require.NoError(t, err)
	install, err := s.AcceptInstall(ctx, store.NewDeployment{ID: "d", Incarnation: "i", Plan: &plan.Plan{}})
	require.NoError(t, err)
	_, err = s.BeginCreate(ctx, install, store.Resource{Kind: "database", Name: "events", Handle: []byte("{}")})
	require.NoError(t, err)
	_, err = s.FinishInstall(ctx, install.ID)
	require.NoError(t, err)
	disown, err := s.AcceptDisown(ctx, store.Parting{Deployment: store.Deployment{ID: "d", Incarnation: "i"}, After: install.ID})
	require.NoError(t, err)
	_, err = s.FinishUndo(ctx, disown.ID, "")
	require.NoError(t, err)

	entries, err := audit.New(db).Entries(ctx, "database")
	require.NoError(t, err)
	require.Len(t, entries, 1)
	assert.Equal(t, []any{"events", false, false}, []any{entries[0].Name, entries[0].Abandoned, entries[0].Due})
}
