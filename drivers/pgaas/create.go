package pgaas

import (
	"context"
	"fmt"
	"strings"

	"github.com/loopwright/loopwright/internal/fault"
)

const memberships = `
	GRANT {readers} TO {writers}, {viewer};
	GRANT {writers} TO {admin}, {user}`

// furnishing runs in the new database, as one transaction. Only with it can the
// logins get in, so nobody ever sees a database that is half made.
//
// It has a connection of its own, and so may outlast the survey's lock. The
// comment locks the database against the next attempt, and against a drop.
const furnishing = `
	COMMENT ON DATABASE {database} IS 'Made by Loopwright';

	REVOKE ALL ON DATABASE {database} FROM PUBLIC;
	GRANT CONNECT ON DATABASE {database} TO {readers};
	GRANT TEMPORARY ON DATABASE {database} TO {writers};

	REVOKE CREATE ON SCHEMA public FROM PUBLIC;
	GRANT CREATE ON SCHEMA public TO {admin};
	CREATE SCHEMA IF NOT EXISTS {schema} AUTHORIZATION {admin};
	GRANT USAGE ON SCHEMA {schema} TO {readers};

	ALTER DEFAULT PRIVILEGES FOR ROLE {admin} GRANT SELECT ON TABLES TO {readers};
	ALTER DEFAULT PRIVILEGES FOR ROLE {admin} GRANT INSERT, UPDATE, DELETE, TRUNCATE ON TABLES TO {writers};
	ALTER DEFAULT PRIVILEGES FOR ROLE {admin} GRANT USAGE, SELECT, UPDATE ON SEQUENCES TO {writers};

	ALTER ROLE {admin} IN DATABASE {database} SET search_path = public, {schema};
	ALTER ROLE {user} IN DATABASE {database} SET search_path = public, {schema};
	ALTER ROLE {viewer} IN DATABASE {database} SET search_path = public, {schema};
	ALTER ROLE {writers} IN DATABASE {database} SET search_path = public, {schema};
	ALTER ROLE {readers} IN DATABASE {database} SET search_path = public, {schema};

	ALTER ROLE {admin} LOGIN;
	ALTER ROLE {user} LOGIN;
	ALTER ROLE {viewer} LOGIN`

// Create makes a database with its roles, schema and grants, or finishes what an
// earlier call for the same owner began. It changes nothing that is not the owner's.
func (s Server) Create(ctx context.Context, database Name, owner string, passwords Passwords) error {
	return s.withSurvey(ctx, database, owner, func(found *survey) error {
		origin := found.origin()
		if origin == Sibling || origin == Foreign || len(found.rolesOf(Sibling)) > 0 {
			// This passes: the caller's next Inspect tells it what to do instead.
			return fmt.Errorf("someone else has just made database %s", database)
		}
		if taken := found.rolesOf(Foreign); len(taken) > 0 {
			return fault.Permanentf("database %s needs roles that %s already has, and that Loopwright did not make: drop %s, or choose another name",
				database, s.Name, strings.Join(taken, ", "))
		}
		if len(found.roles) == 0 {
			if err := found.createRoles(ctx, passwords); err != nil {
				return err
			}
		}
		if origin == Absent {
			if err := found.exec(ctx, database.expand(`CREATE DATABASE {database} OWNER {admin}`)); err != nil {
				return err
			}
		}
		return s.furnish(ctx, database)
	})
}

// createRoles makes all of them, marked, or none.
func (v *survey) createRoles(ctx context.Context, passwords Passwords) error {
	var statements []string
	for _, name := range v.name.roles() {
		statements = append(statements, "CREATE ROLE "+identifier(name), "COMMENT ON ROLE "+identifier(name)+" IS "+literal(v.mark))
	}
	for _, login := range v.name.logins() {
		stored, err := verifier(passwords(login))
		if err != nil {
			return err
		}
		statements = append(statements, "ALTER ROLE "+identifier(login)+" PASSWORD "+literal(stored))
	}
	statements = append(statements, v.name.expand(memberships))
	if v.conn.PgConn().ParameterStatus("is_superuser") != "on" {
		// Only a member of a role may give it a database, or end its sessions.
		statements = append(statements, v.name.expand(`GRANT {admin}, {user}, {viewer} TO CURRENT_USER`))
	}
	return v.exec(ctx, statements...)
}

func (s Server) furnish(ctx context.Context, database Name) error {
	conn, err := s.connect(ctx, string(database), s.Username, s.Password)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, database.expand(furnishing))
	return err
}
