package pgaas

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Made is what one owner has on a server under a database's names.
type Made struct {
	Database Name
	Owner    string
	// Exists is false if only roles are left.
	Exists bool
}

// List returns what any Loopwright has made on the server. An owner does not say which that was.
func (s Server) List(ctx context.Context) ([]Made, error) {
	conn, err := s.connect(ctx, maintenanceDatabase, s.Username, s.Password)
	if err != nil {
		return nil, s.explain(err)
	}
	defer conn.Close(ctx)
	rows, _ := conn.Query(ctx, `SELECT r.rolname, c.description, coalesce(array_agg(d.datname::text) FILTER (WHERE d.datconnlimit <> -2), '{}')
		FROM pg_roles r JOIN pg_shdescription c ON c.objoid = r.oid AND c.classoid = 'pg_authid'::regclass LEFT JOIN pg_database d ON d.datdba = r.oid
		WHERE strpos(c.description, $1) = 1 GROUP BY r.rolname, c.description`, markPrefix) // rows carry the error
	var (
		roleName, comment string
		owned             []string
	)
	exists := map[Made]bool{}
	_, err = pgx.ForEachRow(rows, []any{&roleName, &comment, &owned}, func() error {
		if database, found := databaseOf(roleName); found {
			made := Made{Database: database, Owner: strings.TrimPrefix(comment, markPrefix)}
			exists[made] = exists[made] || roleName == database.Admin() && slices.Contains(owned, string(database))
		}
		return nil
	})
	if err != nil {
		return nil, s.explain(err)
	}
	all := make([]Made, 0, len(exists))
	for made, whole := range exists {
		made.Exists = whole
		all = append(all, made)
	}
	return all, nil
}

// databaseOf relies on no role's suffix being the end of another's.
func databaseOf(roleName string) (Name, bool) {
	for _, suffix := range Name("").roles() {
		if name, found := strings.CutSuffix(roleName, suffix); found {
			return Name(name), true
		}
	}
	return "", false
}
