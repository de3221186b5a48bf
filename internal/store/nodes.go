package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/plan"
)

// AddressesAttribute lists the host:port addresses of a component that is ready.
const AddressesAttribute = "addresses"

// Instance is one of a node's instances, counted from 0. The zero Instance
// stands for the deployment as a whole.
type Instance struct {
	Node   string
	Number int
}

// ComponentName is the name that an instance goes by. No two deployments share one.
type ComponentName struct {
	Instance
	Name string
}

func scanNode(row database.Row) (n plan.Node, err error) {
	err = row.Scan(jsonText{&n})
	return n, orNotFound(err)
}

// Node returns one node of a deployment's plan, or ErrNotFound.
func (s *Store) Node(ctx context.Context, incarnation, name string) (plan.Node, error) {
	return node(ctx, s.db.Reader(), incarnation, name)
}

func node(ctx context.Context, q database.Querier, incarnation, name string) (plan.Node, error) {
	return scanNode(q.QueryRowContext(ctx, `SELECT definition FROM nodes WHERE incarnation = $1 AND name = $2`, incarnation, name))
}

// Nodes returns a deployment's nodes, each after all that it depends on.
func (s *Store) Nodes(ctx context.Context, incarnation string) ([]plan.Node, error) {
	return nodes(ctx, s.db.Reader(), incarnation)
}

func nodes(ctx context.Context, q database.Querier, incarnation string) ([]plan.Node, error) {
	return database.All(ctx, q, scanNode, `SELECT definition FROM nodes WHERE incarnation = $1 ORDER BY position`, incarnation)
}

func insertNodes(ctx context.Context, q database.Querier, incarnation string, all []plan.Node) error {
	for position, node := range all {
		if _, err := q.ExecContext(ctx, `INSERT INTO nodes (incarnation, name, position, machine, definition) VALUES ($1, $2, $3, $4, $5)`,
			incarnation, node.Name, position, node.Machine, asJSON{node}); err != nil {
			return err
		}
	}
	return nil
}

// Outputs returns a deployment's outputs, unevaluated. One that is gone has none.
func (s *Store) Outputs(ctx context.Context, incarnation string) (outputs map[string]plan.Output, err error) {
	err = s.db.Reader().QueryRowContext(ctx, `SELECT outputs FROM revisions WHERE incarnation = $1 AND status = $2`, incarnation, Current).Scan(jsonText{&outputs})
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return outputs, err
}

// Components returns the names that a deployment holds.
func (s *Store) Components(ctx context.Context, incarnation string) ([]ComponentName, error) {
	return components(ctx, s.db.Reader(), incarnation)
}

func components(ctx context.Context, q database.Querier, incarnation string) ([]ComponentName, error) {
	return database.All(ctx, q, scanComponent, `SELECT name, node, instance FROM component_names WHERE incarnation = $1 ORDER BY node, instance`, incarnation)
}

// ComponentsOf returns the names of one node's instances.
func (s *Store) ComponentsOf(ctx context.Context, incarnation, node string) ([]ComponentName, error) {
	return database.All(ctx, s.db.Reader(), scanComponent,
		`SELECT name, node, instance FROM component_names WHERE incarnation = $1 AND node = $2 ORDER BY instance`, incarnation, node)
}

func scanComponent(row database.Row) (c ComponentName, err error) {
	err = row.Scan(&c.Name, &c.Node, &c.Number)
	return c, err
}

const setAttribute = `INSERT INTO attributes (incarnation, node, instance, name, value) VALUES ($1, $2, $3, $4, $5)
	ON CONFLICT (incarnation, node, instance, name) DO UPDATE SET value = excluded.value`

// SetAttribute records something that a step learned about an instance.
func (s *Store) SetAttribute(ctx context.Context, incarnation string, of Instance, name string, value any) error {
	_, err := s.db.Exec(ctx, setAttribute, incarnation, of.Node, of.Number, name, asJSON{value})
	return err
}

// InitAttribute is SetAttribute for a value that, once there, must never change.
func (s *Store) InitAttribute(ctx context.Context, incarnation string, of Instance, name string, value any) error {
	_, err := s.db.Exec(ctx, `INSERT INTO attributes (incarnation, node, instance, name, value) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT DO NOTHING`, incarnation, of.Node, of.Number, name, asJSON{value})
	return err
}

// Attribute reads an instance's attribute into value, or returns ErrNotFound.
func (s *Store) Attribute(ctx context.Context, incarnation string, of Instance, name string, value any) error {
	return orNotFound(s.db.Reader().QueryRowContext(ctx,
		`SELECT value FROM attributes WHERE incarnation = $1 AND node = $2 AND instance = $3 AND name = $4`,
		incarnation, of.Node, of.Number, name).Scan(jsonText{value}))
}
