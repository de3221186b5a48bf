package pgaas

import "context"

// Drop removes the database and the roles that the owner made, and ends their
// sessions. It spares all else, and may find nothing.
//
// If there is a database to drop, veto is asked first. No Inspect comes between
// its answer and the drop.
func (s Server) Drop(ctx context.Context, database Name, owner string, veto func(context.Context) error) error {
	return s.withSurvey(ctx, database, owner, func(found *survey) error {
		if found.origin() == Own {
			if err := veto(ctx); err != nil {
				return err
			}
			if err := found.dropDatabase(ctx); err != nil {
				return err
			}
		}
		return found.dropRoles(ctx)
	})
}

// dropDatabase does without WITH (FORCE), which servers before 13 lack.
func (v *survey) dropDatabase(ctx context.Context) error {
	// Sessions without a user are the server's own, which DROP DATABASE ends itself.
	evict := `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename IS NOT NULL AND datname = ` + literal(string(v.name))
	if !v.halfDropped {
		// The comment waits for an interrupted furnishing, and the eviction ends whatever else holds a lock.
		closing := v.name.expand(`COMMENT ON DATABASE {database} IS 'Being dropped by Loopwright'; ALTER DATABASE {database} ALLOW_CONNECTIONS false`)
		if err := v.exec(ctx, evict, closing); err != nil {
			return err
		}
	}
	if err := v.exec(ctx, evict); err != nil {
		return err
	}
	return v.exec(ctx, v.name.expand(`DROP DATABASE {database}`))
}

func (v *survey) dropRoles(ctx context.Context) error {
	own := v.rolesOf(Own)
	if len(own) == 0 {
		return nil
	}
	// A session in some other database would outlive its role.
	if _, err := v.conn.Exec(ctx, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = ANY($1::name[])`, own); err != nil {
		return err
	}
	var statements []string
	for _, name := range own {
		statements = append(statements, "DROP ROLE "+identifier(name))
	}
	return v.exec(ctx, statements...)
}
