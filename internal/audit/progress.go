package audit

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/wire"
)

// change does nothing to an audit that is over, whatever a late worker has to say.
func (b *Book) change(ctx context.Context, id string, write func(database.Querier) error) error {
	return b.db.Update(ctx, func(q database.Querier) error {
		_, err := scanRunning(q.QueryRowContext(ctx, selectRunning+`AND id = $1`, id))
		if errors.Is(err, store.ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		return write(q)
	})
}

// AddSystems leaves alone those that the audit has already.
func (b *Book) AddSystems(ctx context.Context, id string, systems []wire.AuditedSystem) error {
	return b.change(ctx, id, func(q database.Querier) error {
		for _, s := range systems {
			if _, err := q.ExecContext(ctx, `INSERT INTO audited_systems (audit_id, name, status, detail) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
				id, s.Name, s.Status, s.Detail); err != nil {
				return err
			}
		}
		return nil
	})
}

// EndSystem says how a pending system went. Its target is empty unless it was reached.
func (b *Book) EndSystem(ctx context.Context, id, target string, s wire.AuditedSystem) error {
	return b.change(ctx, id, func(q database.Querier) error {
		_, err := q.ExecContext(ctx, `UPDATE audited_systems SET target = $1, status = $2, detail = $3, objects = $4, omitted = $5
			WHERE audit_id = $6 AND name = $7 AND status = $8`, target, s.Status, s.Detail, s.Objects, s.Omitted, id, s.Name, Pending)
		return err
	})
}

// Reached returns the targets of the systems that were checked, and whether that is all that were to be.
func (b *Book) Reached(ctx context.Context, id string) (targets []string, all bool, err error) {
	var others int
	if err := b.db.Reader().QueryRowContext(ctx, `SELECT COUNT(*) FROM audited_systems WHERE audit_id = $1 AND status IN ($2, $3)`, id, Pending, Failed).
		Scan(&others); err != nil {
		return nil, false, err
	}
	targets, err = database.All(ctx, b.db.Reader(), database.Column[string], `SELECT target FROM audited_systems WHERE audit_id = $1 AND status = $2`, id, Checked)
	return targets, others == 0, err
}

// SetFindings replaces those of an earlier attempt at a system, except for what that removed.
func (b *Book) SetFindings(ctx context.Context, id, system string, findings []Finding) error {
	return b.change(ctx, id, func(q database.Querier) error {
		_, err := q.ExecContext(ctx, `DELETE FROM audit_findings WHERE audit_id = $1 AND system_name = $2 AND removed = 0`, id, system)
		for i := 0; err == nil && i < len(findings); i++ {
			f := findings[i]
			_, err = q.ExecContext(ctx, `INSERT INTO audit_findings (audit_id, key, system_name, problem, object, deployment_id, detail)
				VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`, id, f.Key, system, f.Problem, f.Object, f.DeploymentID, f.Detail)
		}
		return err
	})
}

// NoteRemoval records that a leak is gone, or with a refusal, why it is not. That is so even if the audit has ended meanwhile.
func (b *Book) NoteRemoval(ctx context.Context, id, key, refusal string) (err error) {
	if refusal == "" {
		_, err = b.db.Exec(ctx, `UPDATE audit_findings SET removed = 1 WHERE audit_id = $1 AND key = $2`, id, key)
	} else {
		_, err = b.db.Exec(ctx, `UPDATE audit_findings SET detail = $1 WHERE audit_id = $2 AND key = $3`, refusal, id, key)
	}
	return err
}

// Finish ends an audit. It has succeeded only if every system was checked or skipped, and no cause is given.
func (b *Book) Finish(ctx context.Context, id, cause string) error {
	return b.change(ctx, id, func(q database.Querier) error {
		if _, err := q.ExecContext(ctx, `UPDATE audited_systems SET status = $1, detail = 'the audit ended before it had answered'
			WHERE audit_id = $2 AND status = $3`, Failed, id, Pending); err != nil {
			return err
		}
		failed, err := database.All(ctx, q, database.Column[string], `SELECT name FROM audited_systems WHERE audit_id = $1 AND status = $2 ORDER BY name`, id, Failed)
		if err != nil {
			return err
		}
		if cause == "" && len(failed) > 0 {
			cause = "not checked: " + strings.Join(failed, ", ")
		}
		status := Succeeded
		if cause != "" {
			status = Failed
		}
		_, err = q.ExecContext(ctx, `UPDATE audits SET status = $1, cause = $2, finished_at = $3 WHERE id = $4`, status, cause, time.Now().UnixMilli(), id)
		return err
	})
}
