package pgaas_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/pgaas"
	"github.com/loopwright/loopwright/internal/fault"
)

func (s site) testSparing(t *testing.T) {
	s.Exec(t, `CREATE DATABASE kept_plain`, `CREATE ROLE kept_old_admin`, `CREATE DATABASE kept_old OWNER kept_old_admin`, `CREATE ROLE kept_role_viewer`)
	require.NoError(t, s.driver.Create(t.Context(), "kept_theirs", "them", password))
	before := s.Objects(t, "kept")
	for db, want := range map[pgaas.Name]pgaas.Origin{
		"kept_plain": pgaas.Foreign, "kept_old": pgaas.Foreign, "kept_role": pgaas.Absent, "kept_theirs": pgaas.Sibling,
	} {
		assert.Equal(t, want, s.origin(t, db, "me"), db)
		err := s.driver.Create(t.Context(), db, "me", func(string) string { return "another" })
		require.Error(t, err, db)
		assert.Equal(t, db == "kept_role", fault.IsPermanent(err), err)
		assert.NoError(t, s.driver.Drop(t.Context(), db, "me", func(context.Context) error { return errors.New("nothing is to be dropped") }))
	}
	assert.Equal(t, before, s.Objects(t, "kept"))
	s.requireWorks(t, "kept_theirs")

	// Someone replaced the database, and left its roles.
	s.Exec(t, `DROP DATABASE kept_theirs`, `CREATE DATABASE kept_theirs`)
	require.NoError(t, s.driver.Drop(t.Context(), "kept_theirs", "them", noVeto))
	assert.Equal(t, []string{"database kept_theirs"}, s.Objects(t, "kept_theirs"))
}

func (s site) testDropWithSessions(t *testing.T) {
	const db pgaas.Name = "busy"
	require.NoError(t, s.driver.Create(t.Context(), db, "me", password))
	writer, err := s.Connect(t, string(db), db.Admin(), password(db.Admin()))
	require.NoError(t, err)
	_, err = writer.Exec(t.Context(), `BEGIN; CREATE TABLE unfinished (); ALTER DATABASE busy CONNECTION LIMIT 50`)
	require.NoError(t, err)
	_, err = s.Connect(t, string(db), "postgres", s.Password)
	require.NoError(t, err)
	elsewhere, err := s.Connect(t, "postgres", db.User(), password(db.User()))
	require.NoError(t, err)

	s.requireDropped(t, db, "me")
	assert.Error(t, elsewhere.Ping(t.Context()))
	s.requireDropped(t, db, "me")
}

func (s site) testVeto(t *testing.T) {
	const db pgaas.Name = "wanted"
	require.NoError(t, s.driver.Create(t.Context(), db, "me", password))
	veto := fault.Permanentf("still in use")
	assert.Equal(t, veto, s.driver.Drop(t.Context(), db, "me", func(context.Context) error { return veto }))
	s.requireWorks(t, db)
}

func (s site) testDependentRole(t *testing.T) {
	const db pgaas.Name = "tangled"
	require.NoError(t, s.driver.Create(t.Context(), db, "me", password))
	s.Exec(t, `CREATE TABLE report ()`, `ALTER TABLE report OWNER TO tangled_user`)
	err := s.driver.Drop(t.Context(), db, "me", noVeto)
	assert.True(t, fault.IsPermanent(err))
	assert.ErrorContains(t, err, "drop or reassign what depends on it (owner of table public.report)")
	s.Exec(t, `DROP TABLE report`)
	s.requireDropped(t, db, "me")
}
