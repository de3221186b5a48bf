package builtin

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/loopwright/loopwright/drivers/policy/internal/body"
	"github.com/loopwright/loopwright/internal/database"
)

// maxTypeBytes bounds one call of PutTypes, in which each type has its own copy of the data types.
const maxTypeBytes = 64 << 20

// Type is a TOSCA policy type, from which CLAMP builds its forms. Policies are not checked against it.
type Type struct {
	Ref
	Definition json.RawMessage
	// DataTypes is an object with the data types that Definition may refer to.
	DataTypes json.RawMessage
}

// PutTypes stores or replaces all of the types, or none. A refusal matches ErrInvalid.
func (s *Store) PutTypes(ctx context.Context, types ...Type) error {
	return s.db.Update(ctx, func(q database.Querier) error {
		size := 0
		for _, t := range types {
			ref := t.full()
			if err := ref.check(); err != nil {
				return invalid("%v", err)
			}
			if size += len(t.Definition) + len(t.DataTypes); size > maxTypeBytes {
				return invalid("the types, each with all data types, are over the limit of %d MiB; send fewer at a time", maxTypeBytes>>20)
			}
			definition := body.Members(t.Definition)
			definition.Set("version", body.Quote(ref.Version)) // CLAMP needs it, and as text
			_, err := q.ExecContext(ctx, `
				INSERT INTO policy_types (name, version, definition, data_types) VALUES ($1, $2, $3, $4)
				ON CONFLICT (name, version) DO UPDATE SET definition = $3, data_types = $4`,
				ref.Name, ref.Version, string(definition.JSON()), string(body.Members(t.DataTypes).JSON()))
			if err != nil {
				return fmt.Errorf("store policy type %q: %w", t.Name, err)
			}
		}
		return nil
	})
}

// FindTypes lists types by name, each one's oldest version first. An empty text asks for nothing.
func (s *Store) FindTypes(ctx context.Context, ref Ref) ([]Type, error) {
	found, err := database.All(ctx, s.db.Reader(), func(row database.Row) (t Type, err error) {
		err = row.Scan(&t.Name, &t.Version, (*[]byte)(&t.Definition), (*[]byte)(&t.DataTypes))
		return t, err
	}, `SELECT name, version, definition, data_types FROM policy_types WHERE $1 IN ('', name) AND $2 IN ('', version)`,
		ref.Name, ref.full().Version)
	if err != nil {
		return nil, fmt.Errorf("read policy types: %w", err)
	}
	slices.SortFunc(found, func(a, b Type) int { return a.compare(b.Ref) })
	return found, nil
}

// DeleteType forgets one version of a type, which need not exist. Its policies stay.
func (s *Store) DeleteType(ctx context.Context, ref Ref) error {
	if _, err := s.db.Exec(ctx, `DELETE FROM policy_types WHERE name = $1 AND version = $2`, ref.Name, ref.full().Version); err != nil {
		return fmt.Errorf("delete policy type %q: %w", ref.Name, err)
	}
	return nil
}
