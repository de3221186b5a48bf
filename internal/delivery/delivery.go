// Package delivery keeps the books on policies: what the engine has, what each
// component holds, and the work that closes the gap.
//
// A notice only queues a look at the engine. A look that changes the mirror
// queues a write for each component concerned, and a write that changes what a
// component holds queues its script. Each step is recorded in one transaction
// with the work that it causes, and reads the latest state when its turn comes.
// So a crash loses nothing, and a burst of changes collapses into the last.
package delivery

import (
	"context"
	"encoding/json"
	"time"

	"github.com/loopwright/loopwright/internal/database"
)

// Ledger reads and changes the books. Any number of them may share a database.
type Ledger struct {
	db       *database.DB
	settings Settings
	now      func() time.Time
}

// Settings bound the ledger's patience.
type Settings struct {
	// Grace is how long a removal, or an unannounced step back, waits before it applies.
	Grace time.Duration
	// NeverLags is set for an engine whose every answer is its latest, so that a step back is always meant.
	NeverLags bool
	// LateWrite is how long a write whose outcome is unknown may still take effect.
	LateWrite      time.Duration
	ScriptAttempts int
}

// New returns the ledger in db.
func New(db *database.DB, settings Settings) *Ledger {
	return &Ledger{db: db, settings: settings, now: time.Now}
}

// Holding maps the id of each policy in a set to the digest of its body.
type Holding map[string]string

// Body returns the policy body that has a digest.
func (l *Ledger) Body(ctx context.Context, digest string) (json.RawMessage, error) {
	return database.Column[[]byte](l.db.Reader().QueryRowContext(ctx, `SELECT body FROM policy_bodies WHERE digest = $1`, digest))
}
