package fleet

import (
	"context"
	"time"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/scaling"
	"github.com/loopwright/loopwright/internal/store"
)

// Answered records that a ready machine is alive, if with a problem.
func (f *Fleet) Answered(ctx context.Context, id, problem string) error {
	_, err := f.db.Exec(ctx, `UPDATE machines SET answered_at = $1, silent_since = 0, problem = $2 WHERE id = $3 AND state = $4`, now(), problem, id, Ready)
	return err
}

// Silent records that a ready machine could not be reached.
func (f *Fleet) Silent(ctx context.Context, id, problem string) error {
	_, err := f.db.Exec(ctx, `UPDATE machines SET silent_since = CASE WHEN silent_since = 0 THEN $1 ELSE silent_since END, problem = $2
		WHERE id = $3 AND state = $4`, now(), problem, id, Ready)
	return err
}

// Excused is Silent, but starts the count of the silence anew.
func (f *Fleet) Excused(ctx context.Context, id, problem string) error {
	_, err := f.db.Exec(ctx, `UPDATE machines SET silent_since = $1, problem = $2 WHERE id = $3 AND state = $4`, now(), problem, id, Ready)
	return err
}

// Silence counts a cloud's ready machines, and those of them that are silent.
func (f *Fleet) Silence(ctx context.Context, cloudName string) (ready, silent int, err error) {
	err = f.db.Reader().QueryRowContext(ctx, `SELECT COUNT(*), COUNT(NULLIF(silent_since, 0)) FROM machines WHERE state = $1 AND cloud = $2`,
		Ready, cloudName).Scan(&ready, &silent)
	return ready, silent, err
}

// Unknown records why nothing can be said of a ready machine's health.
func (f *Fleet) Unknown(ctx context.Context, id, problem string) error {
	_, err := f.db.Exec(ctx, `UPDATE machines SET silent_since = 0, problem = $1 WHERE id = $2 AND state = $3`, problem, id, Ready)
	return err
}

// Died marks a ready machine for replacement. It reports whether the machine was ready.
func (f *Fleet) Died(ctx context.Context, id, cause string) (bool, error) {
	changed, err := f.db.Exec(ctx, `UPDATE machines SET state = $1, cause = $2, problem = '' WHERE id = $3 AND state = $4`, Dead, cause, id, Ready)
	return changed > 0, err
}

// Group is a Compute node of an installed deployment, with whatever machines it has.
type Group struct {
	store.Deployment
	Node string
}

// Groups returns every Compute node that names a cloud, in a deployment that is installed.
func (f *Fleet) Groups(ctx context.Context) ([]Group, error) {
	return database.All(ctx, f.db.Reader(), func(row database.Row) (g Group, err error) {
		g.State = store.Installed
		err = row.Scan(&g.ID, &g.Incarnation, &g.Node)
		return g, err
	}, `SELECT id, incarnation, name FROM nodes JOIN deployments USING (incarnation) WHERE machine = name AND state = $1 ORDER BY id, name`, store.Installed)
}

// keepSamples is a little over the longest window of a rule.
const keepSamples = 25 * time.Hour

// AddSamples records readings for a Compute node's rules.
func (f *Fleet) AddSamples(ctx context.Context, incarnation, node string, samples []scaling.Sample) error {
	return f.db.Update(ctx, func(q database.Querier) error {
		for _, s := range samples {
			if _, err := q.ExecContext(ctx, `INSERT INTO samples (incarnation, node, instance, metric, taken_at, value)
				SELECT incarnation, $1, $2, $3, $4, $5 FROM deployments WHERE incarnation = $6`,
				node, s.Machine, s.Metric, s.Time.UnixMilli(), s.Value, incarnation); err != nil {
				return err
			}
		}
		_, err := q.ExecContext(ctx, `DELETE FROM samples WHERE incarnation = $1 AND node = $2 AND taken_at < $3`, incarnation, node, now()-keepSamples.Milliseconds())
		return err
	})
}

// Samples returns a Compute node's readings since a time, oldest first.
func (f *Fleet) Samples(ctx context.Context, incarnation, node string, since time.Time) ([]scaling.Sample, error) {
	return database.All(ctx, f.db.Reader(), func(row database.Row) (s scaling.Sample, err error) {
		err = row.Scan(&s.Machine, &s.Metric, database.Millis(&s.Time), &s.Value)
		return s, err
	}, `SELECT instance, metric, taken_at, value FROM samples WHERE incarnation = $1 AND node = $2 AND taken_at >= $3 ORDER BY taken_at`,
		incarnation, node, since.UnixMilli())
}
