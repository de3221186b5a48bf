package builtin_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/internal/conformance"
	"github.com/loopwright/loopwright/drivers/kv/builtin"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/database/databasetest"
)

func TestConformance(t *testing.T) {
	conformance.KV(t, func(t *testing.T) conformance.KVSubject {
		db := databasetest.Open(t)
		exec := func(statement string, args ...any) {
			_, err := db.Exec(t.Context(), statement, args...)
			require.NoError(t, err)
		}
		return conformance.KVSubject{
			Store: builtin.New(db),
			Put: func(key, value string) {
				component, _, _ := strings.Cut(key, ":")
				exec("INSERT INTO kv_entries VALUES ($1, $2, $3, 0, 1) ON CONFLICT (component, key) DO UPDATE SET value = $3, flags = 0, version = 1", component, key, value)
			},
			Delete: func(key string) { exec("DELETE FROM kv_entries WHERE key = $1", key) },
			Dump: func() map[string]string {
				rows, err := database.All(t.Context(), db.Reader(), func(row database.Row) (pair [2]string, err error) {
					err = row.Scan(&pair[0], &pair[1])
					return pair, err
				}, "SELECT key, value FROM kv_entries")
				require.NoError(t, err)
				keys := map[string]string{}
				for _, pair := range rows {
					keys[pair[0]] = pair[1]
				}
				return keys
			},
		}
	})
}
