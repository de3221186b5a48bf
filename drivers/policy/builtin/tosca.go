package builtin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/internal/body"
	"github.com/loopwright/loopwright/internal/database"
)

// ErrConflict marks an attempt to create a version of a policy that exists with other content.
var ErrConflict = errors.New("policy exists")

var toscaVersion = regexp.MustCompile(`^\d{1,9}\.\d{1,9}\.\d{1,9}$`)

// Ref names a TOSCA policy or policy type.
type Ref struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// full spells version 1 as 1.0.0. CLAMP uses both for one policy.
func (r Ref) full() Ref {
	if dots := strings.Count(r.Version, "."); r.Version != "" && dots < 2 {
		r.Version += strings.Repeat(".0", 2-dots)
	}
	return r
}

func (r Ref) check() error {
	if err := checkID(r.Name); err != nil {
		return err
	}
	if !toscaVersion.MatchString(r.Version) {
		return fmt.Errorf("the version of %q must be like 1.0.0", r.Name)
	}
	return nil
}

func (r Ref) compare(other Ref) int {
	order := 0
	if policy.Older(r.Version, other.Version) {
		order = -1
	} else if policy.Older(other.Version, r.Version) {
		order = 1
	}
	return cmp.Or(strings.Compare(r.Name, other.Name), order)
}

// TOSCA is one version of a policy as CLAMP creates it in the newer engine.
type TOSCA struct {
	Ref
	Type Ref
	// Document is the policy's definition, with its configuration under properties.
	Document json.RawMessage
}

// CreateTOSCA stores all of the policies or none, and returns them with their
// names, versions and types written into their documents. None is served until
// it is deployed. A refusal matches ErrInvalid or ErrConflict.
func (s *Store) CreateTOSCA(ctx context.Context, policies ...TOSCA) ([]TOSCA, error) {
	created := slices.Clone(policies)
	for i := range created {
		if err := created[i].complete(); err != nil {
			return nil, err
		}
	}
	err := s.db.Update(ctx, func(q database.Querier) error {
		for _, p := range created {
			var stored []byte
			err := q.QueryRowContext(ctx, `
				INSERT INTO tosca_policies (id, version, type, type_version, document) VALUES ($1, $2, $3, $4, $5)
				ON CONFLICT (id, version) DO UPDATE SET id = $1 RETURNING document`,
				p.Name, p.Version, p.Type.Name, p.Type.Version, string(p.Document)).Scan(&stored)
			if err != nil {
				return fmt.Errorf("store policy %q: %w", p.Name, err)
			}
			if !sameContent(stored, p.Document) {
				return fmt.Errorf("%w: version %s of %q has other content; delete it first, or use a new version", ErrConflict, p.Version, p.Name)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return created, nil
}

func (p *TOSCA) complete() error {
	p.Ref, p.Type = p.full(), p.Type.full()
	if err := p.check(); err != nil {
		return invalid("%v", err)
	}
	if err := p.Type.check(); err != nil {
		return invalid("the type of %q: %v", p.Name, err)
	}
	members := body.Members(p.Document)
	if _, err := checkConfig(members.Get("properties")); err != nil {
		return invalid("the properties of %q are its config, and %v", p.Name, err)
	}
	metadata := body.Members(members.Get("metadata"))
	metadata.Set("policy-id", body.Quote(p.Name))
	metadata.Set("policy-version", body.Quote(p.Version))
	members.Set("type", body.Quote(p.Type.Name))
	members.Set("type_version", body.Quote(p.Type.Version))
	members.Set("name", body.Quote(p.Name))
	members.Set("version", body.Quote(p.Version))
	members.Set("metadata", metadata.JSON())
	p.Document = members.JSON()
	return nil
}

// FindTOSCA lists created policies by name, each one's oldest version first. An empty text asks for nothing.
func (s *Store) FindTOSCA(ctx context.Context, ref, ofType Ref) ([]TOSCA, error) {
	return findTOSCA(ctx, s.db.Reader(), ref, ofType)
}

func findTOSCA(ctx context.Context, q database.Querier, ref, ofType Ref) ([]TOSCA, error) {
	name := `id = $1` // apart from the other conditions, so that the index is used
	if ref.Name == "" {
		name = `$1 = ''`
	}
	found, err := database.All(ctx, q, func(row database.Row) (p TOSCA, err error) {
		err = row.Scan(&p.Name, &p.Version, &p.Type.Name, &p.Type.Version, (*[]byte)(&p.Document))
		return p, err
	}, `SELECT id, version, type, type_version, document FROM tosca_policies
		WHERE `+name+` AND $2 IN ('', version) AND $3 IN ('', type) AND $4 IN ('', type_version)`,
		ref.Name, ref.full().Version, ofType.Name, ofType.full().Version)
	if err != nil {
		return nil, fmt.Errorf("read policies: %w", err)
	}
	slices.SortFunc(found, func(a, b TOSCA) int { return a.compare(b.Ref) })
	return found, nil
}

// DeleteTOSCA undeploys one version of a policy and forgets it. It need not exist.
func (s *Store) DeleteTOSCA(ctx context.Context, ref Ref) error {
	ref = ref.full()
	return s.write(ctx, FromCLAMP, func(c change) error {
		if _, err := c.ExecContext(ctx, `DELETE FROM tosca_policies WHERE id = $1 AND version = $2`, ref.Name, ref.Version); err != nil {
			return fmt.Errorf("delete policy %q: %w", ref.Name, err)
		}
		return c.undeploy(ctx, ref.Name, ref.Version)
	})
}
