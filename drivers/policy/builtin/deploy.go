package builtin

import (
	"context"
	"fmt"
	"slices"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/internal/body"
	"github.com/loopwright/loopwright/internal/database"
)

// Step deploys a TOSCA policy, in place of whatever is served under its name, or undeploys a policy.
// With no Version it deploys the highest, and undeploys any.
type Step struct {
	Ref
	Undeploy bool
}

// Deploy takes all of the steps, in order, or none. To deploy what has not been created is
// an error that matches policy.ErrNotFound; to undeploy what is not served is no error.
func (s *Store) Deploy(ctx context.Context, steps ...Step) error {
	return s.write(ctx, FromCLAMP, func(c change) error {
		for _, step := range steps {
			if err := c.take(ctx, step); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c change) take(ctx context.Context, step Step) error {
	if err := checkID(step.Name); err != nil {
		return invalid("%v", err)
	}
	if step.Undeploy {
		return c.undeploy(ctx, step.Name, step.full().Version)
	}
	found, err := findTOSCA(ctx, c, step.Ref, Ref{})
	if err != nil {
		return err
	}
	if len(found) == 0 {
		return fmt.Errorf("%w: %q has not been created, or not in that version", policy.ErrNotFound, step.Name)
	}
	r, err := c.open(ctx, step.Name)
	if err != nil {
		return err
	}
	return c.serve(ctx, r, body.FromTOSCA(step.Name, body.Members(found[len(found)-1].Document)).JSON())
}

// undeploy leaves alone a policy that is served in another version than the one given, if one is.
func (c change) undeploy(ctx context.Context, id, version string) error {
	r, err := c.open(ctx, id)
	if err != nil || r.state == "" || r.state == served && version != "" && version != r.version {
		return err
	}
	return c.withdraw(ctx, r, removed)
}

// Deployed is a TOSCA policy that is being served.
type Deployed struct {
	Ref
	Type Ref
}

// FindDeployed lists deployed TOSCA policies by name. An empty text asks for nothing.
func (s *Store) FindDeployed(ctx context.Context, ref Ref) ([]Deployed, error) {
	found, err := database.All(ctx, s.db.Reader(), func(row database.Row) (d Deployed, err error) {
		err = row.Scan(&d.Name, &d.Version, &d.Type.Name, &d.Type.Version)
		return d, err
	}, `SELECT t.id, t.version, t.type, t.type_version FROM tosca_policies t
		JOIN policies p ON p.id = t.id
		JOIN policy_revisions r ON r.id = p.id AND r.number = p.revision AND r.version = t.version
		WHERE $1 IN ('', t.id) AND $2 IN ('', t.version)`, ref.Name, ref.full().Version)
	if err != nil {
		return nil, fmt.Errorf("list deployed policies: %w", err)
	}
	slices.SortFunc(found, func(a, b Deployed) int { return a.compare(b.Ref) })
	return found, nil
}
