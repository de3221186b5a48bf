package pgaas_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/pgaas"
	"github.com/loopwright/loopwright/tests/testbed/postgrestest"
)

// site is a real server, and the driver's view of it.
type site struct {
	*postgrestest.Server
	driver pgaas.Server
}

func newSite(t *testing.T, settings ...string) site {
	server := postgrestest.Start(t, settings...)
	return site{server, pgaas.Server{
		Name: address(t, "db.example"), Address: address(t, server.Address), Username: "postgres", Password: server.Password,
	}}
}

// TestServer shares one server among all that can share it. Each has database names of its own.
func TestServer(t *testing.T) {
	s := newSite(t)
	for name, test := range map[string]func(*testing.T){
		"each login can do what it should":    s.testGrants,
		"hostile text stays text":             s.testHostileText,
		"others' objects are spared":          s.testSparing,
		"a drop ends open sessions":           s.testDropWithSessions,
		"a drop can be vetoed":                s.testVeto,
		"a role in use elsewhere is reported": s.testDependentRole,
		"no superuser is needed":              s.testWithoutSuperuser,
		"a create survives interruption":      s.testInterruptedCreate,
		"a drop survives interruption":        s.testInterruptedDrop,
		"attempts may overlap":                s.testOverlap,
		"faults are classified":               s.testFaults,
		"the environment has no say":          s.testEnvironment,
	} {
		t.Run(name, test)
	}
}

func address(t *testing.T, text string) pgaas.Address {
	parsed, err := pgaas.ParseAddress(text)
	require.NoError(t, err)
	return parsed
}

func password(login string) string { return "clear-password-of-" + login }

func noVeto(context.Context) error { return nil }

// as runs statements as one of a database's logins.
func (s site) as(t *testing.T, database pgaas.Name, login string, statements ...string) error {
	return s.Try(t, string(database), login, password(login), statements...)
}

// requireWorks tries the last things that a create does.
func (s site) requireWorks(t *testing.T, db pgaas.Name) {
	t.Helper()
	require.NoError(t, s.as(t, db, db.Admin(), `CREATE TABLE works (n serial)`))
	require.NoError(t, s.as(t, db, db.User(), `INSERT INTO works DEFAULT VALUES`))
	require.NoError(t, s.as(t, db, db.Viewer(), `TABLE works`))
}

func (s site) requireDropped(t *testing.T, db pgaas.Name, owner string) {
	t.Helper()
	require.NoError(t, s.driver.Drop(t.Context(), db, owner, noVeto))
	require.Empty(t, s.Objects(t, string(db)))
}

func (s site) origin(t *testing.T, db pgaas.Name, owner string) pgaas.Origin {
	t.Helper()
	origin, err := s.driver.Inspect(t.Context(), db, owner)
	require.NoError(t, err)
	return origin
}
