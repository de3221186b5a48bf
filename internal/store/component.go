package store

import "context"

// ComponentWith finds the component of a name, or returns ErrNotFound unless that is known to have made a resource of a kind.
func (s *Store) ComponentWith(ctx context.Context, name, kind string) (incarnation string, of Instance, err error) {
	err = s.db.Reader().QueryRowContext(ctx, `SELECT incarnation, node, instance FROM component_names c JOIN resources r USING (incarnation, node, instance)
		WHERE c.name = $1 AND r.kind = $2 AND r.confirmed <> 0`, name, kind).Scan(&incarnation, &of.Node, &of.Number)
	return incarnation, of, orNotFound(err)
}
