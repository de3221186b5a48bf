package builtin

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/loopwright/loopwright/internal/database"
)

const keptRevisions = 100

// Origin is the way by which a change came in.
type Origin string

// The origins.
const (
	FromAPI           Origin = "api"
	FromCLAMP         Origin = "clamp"
	FromPolicyHandler Origin = "policy handler"
)

// Revision is one change to what is served under an id.
type Revision struct {
	Number int64     `json:"number"`
	Time   time.Time `json:"time"`
	Origin Origin    `json:"origin"`
	// Removed marks a removal, which has no Version, Digest or Body.
	Removed bool            `json:"removed"`
	Version string          `json:"version,omitempty"`
	Digest  string          `json:"digest,omitempty"`
	Body    json.RawMessage `json:"body,omitempty"`
}

// Revisions returns the last 100 revisions of a policy, newest first. An unknown id has none.
func (s *Store) Revisions(ctx context.Context, id string) ([]Revision, error) {
	revisions, err := database.All(ctx, s.db.Reader(), scanRevision,
		`SELECT number, created_at, origin, version, digest, body FROM policy_revisions WHERE id = $1 ORDER BY number DESC`, id)
	if err != nil {
		return nil, fmt.Errorf("read the revisions of policy %q: %w", id, err)
	}
	return revisions, nil
}

func scanRevision(row database.Row) (r Revision, err error) {
	var created int64
	err = row.Scan(&r.Number, &created, &r.Origin, &r.Version, &r.Digest, (*[]byte)(&r.Body))
	r.Time, r.Removed = time.UnixMilli(created).UTC(), r.Body == nil
	return r, err
}
