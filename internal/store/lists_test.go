package store_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/database/databasetest"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/store/storetest"
)

func TestDeploymentsAreFiltered(t *testing.T) {
	t.Parallel()
	s, db := storetest.Open(t)
	ctx := t.Context()
	for id, problem := range map[string]string{"A_b": "", "axb": "unknown", "drifted": "missing", "degraded": "edited"} {
		d := deployment(id, id)
		d.ServiceTypeID = id[:1]
		must(s.FinishInstall(ctx, must(s.AcceptInstall(ctx, d)).ID))
		if problem != "" {
			must(db.Exec(ctx, `INSERT INTO drift (incarnation, node, instance, object, problem, detail, since) VALUES ($1, 'app', 0, 'Service app', $2, '', 1)`, d.Incarnation, problem))
		}
	}
	must(db.Exec(ctx, `UPDATE deployments SET unsettled = '{"app":"modify"}' WHERE id = 'degraded'`))
	must(s.AcceptInstall(ctx, deployment("new", "r1")))

	for filter, want := range map[store.DeploymentFilter]string{
		{}:                                "A_b:ok: axb:ok: degraded:degraded: drifted:drifted: new::install ",
		{Search: "a_B"}:                   "A_b:ok: ",
		{Search: "%"}:                     "",
		{Search: `!x\`}:                   "",
		{Search: "ED", After: "degraded"}: "drifted:drifted: ",
		{State: store.Installing}:         "new::install ",
		{Health: store.Healthy}:           "A_b:ok: axb:ok: ",
		{Health: store.Drifted}:           "drifted:drifted: ",
		{Health: store.Degraded}:          "degraded:degraded: ",
		{ServiceTypeID: "d", Search: "i"}: "drifted:drifted: ",
	} {
		var got strings.Builder
		for _, d := range must(s.ListDeployments(ctx, filter, 10)) {
			fmt.Fprintf(&got, "%s:%s:%s ", d.ID, d.Health, d.Busy)
		}
		assert.Equal(t, want, got.String(), "%+v", filter)
	}
	assert.Equal(t, map[string]string{"app": "Service app is missing"}, must(s.DriftedNodes(ctx, must(s.Summary(ctx, "drifted")).Incarnation)))
	assert.Empty(t, must(s.DriftedNodes(ctx, must(s.Summary(ctx, "axb")).Incarnation)))
}

func TestOperationsOfOneMillisecondArePagedOnceEach(t *testing.T) {
	t.Parallel()
	s, db := storetest.Open(t)
	ctx := t.Context()
	for _, id := range []string{"a", "b", "c"} {
		must(s.FinishInstall(ctx, must(s.AcceptInstall(ctx, deployment(id, id))).ID))
		must(s.FinishUndo(ctx, must(s.AcceptUninstall(ctx, id, store.Request{ID: "other"})).ID, ""))
	}
	must(db.Exec(ctx, `UPDATE operations SET created_at = 1700000000000`))
	must(s.AcceptInstall(ctx, deployment("d", "d")))

	for filter, want := range map[store.OperationFilter]string{
		{}:                         "install uninstall uninstall uninstall install install install ",
		{DeploymentID: "b"}:        "uninstall install ",
		{Status: store.Processing}: "install ",
		{Status: store.Failed}:     "",
		{Kind: store.Install, Status: store.Succeeded}: "install install install ",
	} {
		got, seen := "", map[string]bool{}
		for page := must(s.ListOperations(ctx, filter, 1)); len(page) > 0; page = must(s.ListOperations(ctx, filter, 1)) {
			require.NotContains(t, seen, page[0].ID)
			got, seen[page[0].ID], filter.After = got+string(page[0].Kind)+" ", true, page[0].ID
		}
		assert.Equal(t, want, got, "%+v", filter)
	}
	_, err := s.ListOperations(ctx, store.OperationFilter{After: "unknown"}, 1)
	assert.ErrorIs(t, err, store.ErrNotFound)
}

// BenchmarkLists reads pages among 100,000 deployments. Most filters match next to nothing, which is their worst case.
func BenchmarkLists(b *testing.B) {
	s, db := storetest.Open(b)
	ctx := b.Context()
	require.NoError(b, db.Update(ctx, func(q database.Querier) error {
		_, err := q.ExecContext(ctx, `WITH RECURSIVE n (i) AS (SELECT 100000 UNION ALL SELECT i + 1 FROM n WHERE i < 199999)
			INSERT INTO deployments (id, incarnation, service_type_id, state, created_at) SELECT 'loop-' || i, 'of-' || i, 'type', 'installed', i FROM n;
			INSERT INTO operations (id, deployment_id, position, incarnation, kind, scope, status, cause, warnings, request_id, request_digest, created_at)
			SELECT id, id, 1, incarnation, 'install', 'null', 'succeeded', '', '[]', '', '', created_at FROM deployments;
			INSERT INTO drift (incarnation, node, instance, object, problem, detail, since) VALUES ('of-199999', 'app', 0, 'Service app', 'missing', '', 1)`)
		return err
	}))
	if databasetest.OnPostgres() {
		must(db.Exec(ctx, `ANALYZE`)) // as its autovacuum would
	}
	for name, filter := range map[string]store.DeploymentFilter{
		"page": {After: "loop-15"}, "search": {Search: "none"}, "state": {State: store.Undone}, "type": {ServiceTypeID: "none", State: store.Installed},
		"ok": {Health: store.Healthy}, "drifted": {Health: store.Drifted}, "degraded": {Health: store.Degraded},
	} {
		b.Run("deployments/"+name, func(b *testing.B) {
			for b.Loop() {
				must(s.ListDeployments(ctx, filter, 100))
			}
		})
	}
	for name, filter := range map[string]store.OperationFilter{
		"page": {After: "loop-110000"}, "kind": {Kind: store.Heal}, "processing": {Status: store.Processing}, "failed": {Status: store.Failed},
		"failed installs": {Kind: store.Install, Status: store.Failed}, "deployment": {DeploymentID: "loop-100000", Kind: store.Install},
	} {
		b.Run("operations/"+name, func(b *testing.B) {
			for b.Loop() {
				must(s.ListOperations(ctx, filter, 100))
			}
		})
	}
}
