package builtin

import (
	"context"
	"encoding/json"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/internal/body"
	"github.com/loopwright/loopwright/internal/database"
)

const (
	maxPushedBytes = 150 << 20
	// inTransit is how long a message may take to arrive.
	inTransit = 5 * time.Minute
)

// Pushed is a message from a policy handler.
type Pushed struct {
	// CatchUp says that the handler read its engine afresh, and was not told of a change.
	CatchUp bool
	Latest  []policy.Policy
	Removed []string
}

// Push applies a message whole, or not at all. Bodies are served as they were
// sent. It passes over one that has no config, and, except in a catch-up, one
// that is older than what is served. A catch-up's removals are only absences.
// A message that cannot be stored gives an error that matches ErrInvalid.
func (s *Store) Push(ctx context.Context, message Pushed) error {
	if err := message.check(); err != nil {
		return err
	}
	usable := slices.DeleteFunc(slices.Clone(message.Latest), func(p policy.Policy) bool {
		return body.Empty(body.Members(p.Body).Get("config"))
	})
	return s.write(ctx, FromPolicyHandler, func(c change) error {
		for _, id := range message.Removed {
			if err := c.pushRemoval(ctx, id, message.CatchUp); err != nil {
				return err
			}
		}
		for _, p := range usable {
			if err := c.pushBody(ctx, p, message.CatchUp); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c change) pushRemoval(ctx context.Context, id string, catchUp bool) error {
	r, err := c.open(ctx, id)
	switch {
	case err != nil:
		return err
	case !catchUp:
		// Even of an unknown id: components may hold it from an engine that was configured before.
		return c.withdraw(ctx, r, removed)
	case r.state == served:
		return c.withdraw(ctx, r, absent)
	default:
		return nil
	}
}

func (c change) pushBody(ctx context.Context, p policy.Policy, catchUp bool) error {
	r, err := c.open(ctx, p.ID)
	if err != nil {
		return err
	}
	if late, err := c.overtaken(ctx, r, p.Version()); err != nil || late && !catchUp {
		return err
	}
	return c.serve(ctx, r, p.Body)
}

// overtaken reports whether a version has arrived after a later one. A policy that was
// removed may start over, but while messages can still be on their way, only from the first version.
func (c change) overtaken(ctx context.Context, r record, version string) (bool, error) {
	if r.state == served || !policy.Older("1", version) {
		return policy.Older(version, r.version), nil
	}
	withdrawn, err := database.All(ctx, c, database.Column[string], `
		SELECT earlier.version FROM policy_revisions earlier JOIN policy_revisions removal ON removal.id = earlier.id AND removal.number = $2
		WHERE earlier.id = $1 AND earlier.body IS NOT NULL AND removal.created_at > $3 ORDER BY earlier.number DESC LIMIT 1`,
		r.ID, r.revision, time.Now().Add(-inTransit).UnixMilli())
	return len(withdrawn) > 0 && policy.Older(version, withdrawn[0]), err
}

func (m Pushed) check() error {
	size := 0
	for _, p := range m.Latest {
		if size += len(p.Body); size > maxPushedBytes {
			return invalid("the bodies are over the limit of %d MiB", maxPushedBytes>>20)
		}
		if err := checkID(p.ID); err != nil {
			return invalid("%v", err)
		}
		if len(p.Body) > 0 && (!json.Valid(p.Body) || !utf8.Valid(p.Body)) {
			return invalid("the body of %q is not valid JSON in UTF-8", p.ID)
		}
		if len(p.Version()) > maxVersionBytes {
			return invalid("the version of %q is over the limit of %d bytes", p.ID, maxVersionBytes)
		}
	}
	for _, id := range m.Removed {
		if err := checkID(id); err != nil {
			return invalid("%v", err)
		}
	}
	return nil
}
