// Package audit compares the records with an outside system, and keeps what came of it.
package audit

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/wire"
)

// An audit is Processing, Succeeded or Failed, and a system Pending, Checked, Skipped or Failed.
const (
	Processing = "processing"
	Succeeded  = "succeeded"
	Failed     = "failed"
	Pending    = "pending"
	Checked    = "checked"
	Skipped    = "skipped"
)

const (
	// TimeLimit is how long an audit may take in all.
	TimeLimit = 2 * time.Hour

	keptAudits = 50
	maxRunning = 8
)

// ErrBusy refuses an audit while too many others run.
var ErrBusy = fmt.Errorf("%d audits are running already", maxRunning)

// Book reads and changes the record of audits.
type Book struct{ db *database.DB }

// New returns the book in db.
func New(db *database.DB) *Book { return &Book{db} }

// Accept records a new audit, and forgets the oldest ones.
func (b *Book) Accept(ctx context.Context, request wire.AuditRequest, by string) (id string, err error) {
	encoded, err := json.Marshal(request)
	if err != nil {
		return "", err
	}
	id = uuid.NewString()
	return id, b.db.Update(ctx, func(q database.Querier) error {
		var last int64
		var running int
		if err := q.QueryRowContext(ctx, `SELECT COALESCE(MAX(position), 0), COUNT(CASE WHEN status = $1 THEN 1 END) FROM audits`, Processing).
			Scan(&last, &running); err != nil {
			return err
		}
		if running >= maxRunning {
			return ErrBusy
		}
		if _, err := q.ExecContext(ctx, `INSERT INTO audits (id, position, status, request, requested_by, created_at) VALUES ($1, $2, $3, $4, $5, $6)`,
			id, last+1, Processing, string(encoded), by, time.Now().UnixMilli()); err != nil {
			return err
		}
		_, err := q.ExecContext(ctx, `DELETE FROM audits WHERE position <= $1 AND status <> $2`, last+1-keptAudits, Processing)
		return err
	})
}

// Running is an audit that is not over.
type Running struct {
	wire.AuditRequest
	ID        string
	CreatedAt time.Time
}

const selectRunning = `SELECT id, created_at, request FROM audits WHERE status = 'processing' `

func scanRunning(row database.Row) (r Running, err error) {
	var request []byte
	if err := row.Scan(&r.ID, database.Millis(&r.CreatedAt), &request); err != nil {
		return r, orNotFound(err)
	}
	err = json.Unmarshal(request, &r.AuditRequest)
	return r, err
}

// Running returns store.ErrNotFound once the audit is over.
func (b *Book) Running(ctx context.Context, id string) (Running, error) {
	return scanRunning(b.db.Reader().QueryRowContext(ctx, selectRunning+`AND id = $1`, id))
}

// AllRunning returns the audits that are not over.
func (b *Book) AllRunning(ctx context.Context) ([]Running, error) {
	return database.All(ctx, b.db.Reader(), scanRunning, selectRunning)
}

// Audit returns all but the URLs of an audit, or store.ErrNotFound.
func (b *Book) Audit(ctx context.Context, id string) (a wire.Audit, err error) {
	err = b.db.View(ctx, func(q database.Querier) (err error) {
		var encoded []byte
		var request wire.AuditRequest
		if err := q.QueryRowContext(ctx, `SELECT status, cause, request, requested_by, created_at, finished_at FROM audits WHERE id = $1`, id).
			Scan(&a.Status, &a.Cause, &encoded, &a.RequestedBy, database.Millis(&a.CreatedAt), database.Millis(&a.FinishedAt)); err != nil {
			return orNotFound(err)
		}
		if err := json.Unmarshal(encoded, &request); err != nil {
			return err
		}
		a.ID, a.Remove = id, request.Remove
		if a.Systems, err = database.All(ctx, q, scanSystem,
			`SELECT name, status, detail, objects, omitted FROM audited_systems WHERE audit_id = $1 ORDER BY name`, id); err != nil {
			return err
		}
		a.Findings, err = database.All(ctx, q, scanFinding, `SELECT key, problem, system_name, object, deployment_id, detail, removed
			FROM audit_findings WHERE audit_id = $1 ORDER BY system_name, problem, object, key`, id)
		return err
	})
	return a, err
}

func scanSystem(row database.Row) (s wire.AuditedSystem, err error) {
	err = row.Scan(&s.Name, &s.Status, &s.Detail, &s.Objects, &s.Omitted)
	return s, err
}

func scanFinding(row database.Row) (f wire.Finding, err error) {
	err = row.Scan(&f.Key, &f.Problem, &f.System, &f.Object, &f.DeploymentID, &f.Detail, &f.Removed)
	return f, err
}

func orNotFound(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return store.ErrNotFound
	}
	return err
}
