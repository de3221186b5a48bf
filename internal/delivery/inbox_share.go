package delivery

import (
	"context"
	"time"

	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/database"
)

const (
	shareInterval = 2 * time.Second
	// listenerSilence is how long the word of a process that follows the source holds.
	listenerSilence = 4 * shareInterval
	nobodyListens   = "no worker of the policy pool is listening"
)

// Share lets Connection speak for the whole installation, whichever of its processes follow the source, until ctx ends.
func (in *Inbox) Share(ctx context.Context, source string) {
	for {
		if best, err := in.compare(ctx, source); err == nil {
			in.shared.Store(&best)
		}
		if clock.Sleep(ctx, shareInterval) != nil {
			return
		}
	}
}

// compare offers this process's link, which does not displace a better one, and returns the best.
func (in *Inbox) compare(ctx context.Context, source string) (best Connection, err error) {
	db, now := in.Ledger.db, in.Ledger.now()
	stale := now.Add(-listenerSilence)
	if own := in.source.Load(); own != nil {
		if _, err := db.Exec(ctx, `INSERT INTO policy_listener (singleton, connected, since, problem, seen_at) VALUES (1, $1, $2, $3, $4)
			ON CONFLICT (singleton) DO UPDATE SET connected = excluded.connected, since = excluded.since, problem = excluded.problem, seen_at = excluded.seen_at
			WHERE excluded.connected >= policy_listener.connected OR policy_listener.seen_at < $5`,
			bit(own.Connected), own.Since.UnixMilli(), own.Problem, now.UnixMilli(), stale.UnixMilli()); err != nil {
			return best, err
		}
	}
	var seen time.Time
	err = in.Ledger.view(ctx, func(t *tx) {
		best, _ = row(t, func(c *Connection) []any {
			return []any{&c.Connected, database.Millis(&c.Since), &c.Problem, database.Millis(&seen)}
		}, `SELECT connected, since, problem, seen_at FROM policy_listener`)
	})
	if seen.Before(stale) {
		best = Connection{Since: seen, Problem: nobodyListens}
	}
	best.Source = source
	return best, err
}
