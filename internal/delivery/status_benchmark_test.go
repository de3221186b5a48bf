package delivery

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/database/databasetest"
)

// BenchmarkStatus reads 10,000 components. Each holds one policy that all share, and one of 999 others.
func BenchmarkStatus(b *testing.B) {
	db, ctx := databasetest.Open(b), b.Context()
	const numbers = `WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < 9999) `
	for _, statement := range []string{
		numbers + `INSERT INTO deployments (id, incarnation, service_type_id, state, created_at) SELECT 'c' || n, 'c' || n, '', 'installed', 0 FROM numbers`,
		`INSERT INTO component_names SELECT id, id, 'app', 0 FROM deployments`,
		`INSERT INTO followers (name, owner, joined, stamp, script, told) SELECT id, id, 0, 0, '', '{}' FROM deployments`,
		numbers + `INSERT INTO named_policies SELECT 'c' || n, 'p0' FROM numbers UNION ALL SELECT 'c' || n, 'p' || (1 + n % 999) FROM numbers`,
		`INSERT INTO policy_bodies SELECT DISTINCT policy_id, policy_id, '1', 0, '{}', '{}' FROM named_policies`,
		`INSERT INTO policy_mirror SELECT digest, digest, 1, '', 0, 0, 0, 0, '', 0, 0, '', 0, 1, '' FROM policy_bodies`,
		`INSERT INTO held_policies SELECT name, policy_id, policy_id FROM named_policies`,
	} {
		_, err := db.Exec(ctx, statement)
		require.NoError(b, err)
	}
	ledger := New(db, Settings{})
	b.Run("all policies", func(b *testing.B) {
		for b.Loop() {
			summaries, _, err := ledger.Summaries(ctx, nil, Page{Limit: 1000})
			require.NoError(b, err)
			require.Len(b, summaries, 1000)
		}
	})
	b.Run("the shared policy", func(b *testing.B) {
		for b.Loop() {
			detail, err := ledger.Detail(ctx, "p0", Page{Limit: 100}, false)
			require.NoError(b, err)
			require.Equal(b, 10_000, detail.ComponentCount)
		}
	})
}
