package pgaas_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/pgaas"
	"github.com/loopwright/loopwright/internal/fault"
)

func (s site) testGrants(t *testing.T) {
	const db, neighbour pgaas.Name = "shop", "neighbour"
	require.NoError(t, s.driver.Create(t.Context(), db, "me", password))
	require.NoError(t, s.driver.Create(t.Context(), neighbour, "me", password))
	assert.ElementsMatch(t, []string{
		"database shop", "role shop_admin", "role shop_user", "role shop_viewer", "role shop_common_user_role", "role shop_common_viewer_role",
	}, s.Objects(t, "shop"))
	require.NoError(t, s.driver.TryLogins(t.Context(), db, password))
	require.NoError(t, s.as(t, db, db.Admin(), `CREATE TABLE orders (id serial, n int)`, `CREATE TABLE shop_db_common.stock (n int)`))

	logins := []string{db.Admin(), db.User(), db.Viewer(), neighbour.Admin()}
	for statement, allowed := range map[string][]string{
		`SELECT * FROM orders, stock`:           logins[:3],
		`INSERT INTO orders (n) VALUES (1)`:     logins[:2],
		`UPDATE stock SET n = 2`:                logins[:2],
		`DELETE FROM orders`:                    logins[:2],
		`TRUNCATE stock`:                        logins[:2],
		`SELECT setval('orders_id_seq', 9)`:     logins[:2],
		`CREATE TEMPORARY TABLE notes ()`:       logins[:2],
		`CREATE TABLE more ()`:                  logins[:1],
		`CREATE TABLE shop_db_common.others ()`: logins[:1],
		`CREATE SCHEMA another`:                 logins[:1],
		`ALTER TABLE orders ADD m int`:          logins[:1],
		`CREATE ROLE shop_helper`:               nil,
		`CREATE DATABASE shop_copy`:             nil,
		`COMMENT ON ROLE shop_admin IS 'mine'`:  nil,
	} {
		for _, login := range logins {
			if err := s.as(t, db, login, statement); slices.Contains(allowed, login) {
				assert.NoError(t, err, "%s: %s", login, statement)
			} else {
				assert.ErrorContains(t, err, "42501", "%s: %s", login, statement)
			}
		}
	}
	assert.ErrorContains(t, s.as(t, db, neighbour.Admin()), "permission denied for database")
	assert.Contains(t, s.Log(), `ALTER ROLE "shop_admin" PASSWORD`)
	assert.NotContains(t, s.Log(), password(""))
}

func (s site) testHostileText(t *testing.T) {
	before := s.Objects(t, "")
	for _, name := range []pgaas.Name{
		"", `a"; CREATE ROLE intruder; --`, "a b", "a\n", "é", "9lives", "postgres", "template1", "pg", "pg_x", pgaas.Name(strings.Repeat("n", 45)),
	} {
		assert.True(t, fault.IsPermanent(s.driver.Create(t.Context(), name, "me", password)), "%q", name)
	}
	const owner = `\'; CREATE ROLE intruder; -- {admin} $1`
	for _, name := range []pgaas.Name{"select", "MixedCase", pgaas.Name(strings.Repeat("n", 44))} {
		require.NoError(t, s.driver.Create(t.Context(), name, owner, password))
		assert.Len(t, s.Objects(t, string(name)), 6)
		s.requireWorks(t, name)
		s.requireDropped(t, name, owner)
	}
	assert.Equal(t, before, s.Objects(t, ""))
}

func (s site) testWithoutSuperuser(t *testing.T) {
	const db pgaas.Name = "managed"
	s.Exec(t, `CREATE ROLE operator LOGIN CREATEDB CREATEROLE PASSWORD 'operator'`)
	s.driver.Username, s.driver.Password = "operator", "operator"
	require.NoError(t, s.driver.Create(t.Context(), db, "me", password))
	s.requireWorks(t, db)
	_, err := s.Connect(t, string(db), db.User(), password(db.User()))
	require.NoError(t, err)
	s.requireDropped(t, db, "me")
}
