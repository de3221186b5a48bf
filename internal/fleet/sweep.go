package fleet

import (
	"context"
	"errors"
	"time"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/store"
)

// keepReleased is how long a released machine is remembered.
const keepReleased = 30 * 24 * time.Hour

// Listing is what a cloud showed under this installation's label.
type Listing struct {
	Cloud string
	IDs   []string
	// Began is from before the cloud was asked. A machine that became ready after it proves nothing by its absence.
	Began time.Time
}

// Differences is where a cloud and the record have disagreed for long enough.
type Differences struct {
	// Strays are in the cloud, and held by no record.
	Strays []string
	// Missing are ready by the record, but neither in the cloud's list nor heard from since.
	Missing []Machine
	// Withheld counts the strays and missing machines that are left out because of a Hold.
	Withheld int
}

// Compare sets a listing beside the record, both ways. The listing must be made first:
// a machine is recorded before it is made, so none that is in order can then seem a stray.
func (f *Fleet) Compare(ctx context.Context, l Listing, grace time.Duration) (d Differences, err error) {
	err = f.db.Update(ctx, func(q database.Querier) error {
		listed := make(map[string]bool, len(l.IDs))
		for _, id := range l.IDs {
			listed[id] = true
		}
		if d.Strays, err = noteStrays(ctx, q, l.Cloud, listed, grace); err != nil {
			return err
		}
		if d.Missing, err = noteMissing(ctx, q, l, listed, grace); err != nil {
			return err
		}
		if h, err := hold(ctx, q); err != nil || h.Held {
			d = Differences{Withheld: len(d.Strays) + len(d.Missing)}
			return err
		}
		_, err := q.ExecContext(ctx, `DELETE FROM machines WHERE state = $1 AND cloud = $2 AND released_at < $3`, Released, l.Cloud, now()-keepReleased.Milliseconds())
		return err
	})
	return d, err
}

func noteStrays(ctx context.Context, q database.Querier, cloudName string, listed map[string]bool, grace time.Duration) ([]string, error) {
	known, err := database.All(ctx, q, database.Column[string], `SELECT id FROM strays WHERE cloud = $1`, cloudName)
	if err != nil {
		return nil, err
	}
	for _, id := range known {
		if !listed[id] {
			if _, err := q.ExecContext(ctx, `DELETE FROM strays WHERE cloud = $1 AND id = $2`, cloudName, id); err != nil {
				return nil, err
			}
		}
	}
	for id := range listed {
		m, err := machine(ctx, q, id)
		if errors.Is(err, store.ErrNotFound) || m.State == Released {
			_, err = q.ExecContext(ctx, `INSERT INTO strays (cloud, id, first_seen) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, cloudName, id, now())
		}
		if err != nil {
			return nil, err
		}
	}
	// What the record has released needs no grace: nobody can want it.
	return database.All(ctx, q, database.Column[string], `SELECT id FROM strays WHERE cloud = $1
		AND (first_seen <= $2 OR id IN (SELECT id FROM machines WHERE state = $3)) ORDER BY id`, cloudName, now()-grace.Milliseconds(), Released)
}

func noteMissing(ctx context.Context, q database.Querier, l Listing, listed map[string]bool, grace time.Duration) (missing []Machine, err error) {
	ready, err := database.All(ctx, q, scanMachine, selectMachines+`WHERE state = $1 AND cloud = $2 AND visible_by < $3`, Ready, l.Cloud, l.Began.UnixMilli())
	for _, m := range ready {
		switch noted := !m.MissingSince.IsZero(); {
		case err != nil:
		case listed[m.ID] && noted:
			_, err = q.ExecContext(ctx, `UPDATE machines SET missing_since = 0 WHERE id = $1`, m.ID)
		case listed[m.ID]:
		case !noted:
			_, err = q.ExecContext(ctx, `UPDATE machines SET missing_since = $1 WHERE id = $2`, now(), m.ID)
		case time.Since(m.MissingSince) >= grace && time.Since(m.AnsweredAt) >= grace:
			missing = append(missing, m)
		}
	}
	return missing, err
}

// NoteStray records why a stray could not be released. One that was is forgotten when the cloud no longer lists it.
func (f *Fleet) NoteStray(ctx context.Context, cloudName, id, problem string) error {
	_, err := f.db.Exec(ctx, `UPDATE strays SET problem = $1 WHERE cloud = $2 AND id = $3`, problem, cloudName, id)
	return err
}

// NoteSweep records how a sweep ended: with a problem, or else with "".
func (f *Fleet) NoteSweep(ctx context.Context, cloudName, problem string) error {
	var succeeded int64
	if problem == "" {
		succeeded = now()
	}
	_, err := f.db.Exec(ctx, `INSERT INTO cloud_sweeps (cloud, succeeded_at, problem) VALUES ($1, $2, $3) ON CONFLICT (cloud) DO UPDATE
		SET problem = excluded.problem, succeeded_at = CASE WHEN excluded.problem = '' THEN excluded.succeeded_at ELSE cloud_sweeps.succeeded_at END`,
		cloudName, succeeded, problem)
	return err
}
