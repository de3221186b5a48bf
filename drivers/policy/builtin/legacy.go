package builtin

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/internal/body"
	"github.com/loopwright/loopwright/internal/text"
)

// Legacy is a policy as CLAMP creates it in the legacy engine.
type Legacy struct {
	ID string
	// Kind is the body's policyType, such as MicroService.
	Kind       string
	Conditions map[string]string
	// Config is served parsed if it is a JSON object, and otherwise as text.
	Config string
}

// CreateLegacy stores a policy, or replaces it. What is served stays as it is until DeployLegacy.
func (s *Store) CreateLegacy(ctx context.Context, p Legacy) error {
	if err := checkID(p.ID); err != nil {
		return invalid("%v", err)
	}
	if len(p.Config) > maxConfigBytes {
		return invalid("the config of %q is over the limit of %d MiB", p.ID, maxConfigBytes>>20)
	}
	format := "JSON"
	config, err := text.JSON([]byte(p.Config))
	if err == nil && body.Empty(config) {
		return invalid("the config of %q is empty", p.ID)
	}
	if body.Members(config) == nil {
		format, config = "OTHER", body.Quote(p.Config)
	}
	conditions, _ := json.Marshal(p.Conditions) // strings can be encoded
	content := body.Object{
		{Name: "policyConfigStatus", Value: body.Quote("CONFIG_RETRIEVED")},
		{Name: "policyConfigMessage", Value: body.Quote("Config Retrieved! ")},
		{Name: "type", Value: body.Quote(format)},
		{Name: "policyType", Value: body.Quote(p.Kind)},
		{Name: "config", Value: config},
		{Name: "matchingConditions", Value: conditions},
		{Name: "responseAttributes", Value: json.RawMessage(`{}`)},
		{Name: "property", Value: json.RawMessage(`null`)},
	}
	_, err = s.db.Exec(ctx, `INSERT INTO legacy_policies (id, body) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET body = $2`,
		p.ID, string(content.JSON()))
	if err != nil {
		return fmt.Errorf("store policy %q: %w", p.ID, err)
	}
	return nil
}

// DeployLegacy serves what CreateLegacy stored, under the next version if it
// differs from what is served. With nothing stored, the error matches policy.ErrNotFound.
func (s *Store) DeployLegacy(ctx context.Context, id string) error {
	return s.write(ctx, FromCLAMP, func(c change) error {
		var content []byte
		err := c.QueryRowContext(ctx, `SELECT body FROM legacy_policies WHERE id = $1`, id).Scan(&content)
		if errors.Is(err, sql.ErrNoRows) {
			return fmt.Errorf("%w: %q has not been created", policy.ErrNotFound, id)
		} else if err != nil {
			return fmt.Errorf("read policy %q: %w", id, err)
		}
		r, err := c.open(ctx, id)
		if err != nil || sameContent(r.Body, numbered(id, r.version, body.Members(content))) {
			return err
		}
		return c.serve(ctx, r, numbered(id, versionAfter(r.highest), body.Members(content)))
	})
}

// DeleteLegacy undeploys a policy and forgets what CreateLegacy stored. It need not exist.
func (s *Store) DeleteLegacy(ctx context.Context, id string) error {
	return s.write(ctx, FromCLAMP, func(c change) error {
		if _, err := c.ExecContext(ctx, `DELETE FROM legacy_policies WHERE id = $1`, id); err != nil {
			return fmt.Errorf("delete policy %q: %w", id, err)
		}
		return c.undeploy(ctx, id, "")
	})
}

// numbered puts a name and version, as the legacy engine writes them, before the other members of a body.
func numbered(id, version string, rest body.Object) json.RawMessage {
	return append(body.Object{
		{Name: "policyName", Value: body.Quote(id + "." + version + ".xml")},
		{Name: "policyVersion", Value: body.Quote(version)},
	}, rest...).JSON()
}
