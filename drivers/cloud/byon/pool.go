package byon

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/text"
)

// phase is where a host is on its round: free, probing, used, dirty, and free again.
// A probe that fails leads straight back to free.
type phase string

const (
	free    phase = "free"
	probing phase = "probing"
	used    phase = "used"
	dirty   phase = "dirty"
)

const (
	firstBackoff     = 30 * time.Second
	maxBackoff       = 15 * time.Minute
	maxProblemLength = 500
)

// record is a row of the hosts table.
type record struct {
	address             string
	phase               phase
	holder              string
	installation, cloud string
	template            string
	turn                int64
	failures            int
	retryAt             int64
	problem             string
}

// pool is one cloud's view of the table that all byon clouds share. Each change
// is one statement that names the state it expects, so none relies on the
// isolation of transactions. Those that return a bool say if that state was found.
type pool struct {
	db                  *database.DB
	installation, cloud string
}

const (
	selectRecords = `SELECT address, phase, COALESCE(holder, ''), installation, cloud, template, turn, failures, retry_at, problem FROM hosts`
	toTheBack     = `turn = (SELECT MAX(turn) + 1 FROM hosts)`
)

func scanRecord(row database.Row) (r record, err error) {
	err = row.Scan(&r.address, &r.phase, &r.holder, &r.installation, &r.cloud, &r.template, &r.turn, &r.failures, &r.retryAt, &r.problem)
	return r, err
}

// records holds the hosts that were ever claimed, by address.
type records map[string]record

func (all records) of(address string) record {
	if r, found := all[address]; found {
		return r
	}
	return record{address: address, phase: free}
}

func (p pool) all(ctx context.Context) (records, error) {
	rows, err := database.All(ctx, p.db.Reader(), scanRecord, selectRecords)
	if err != nil {
		return nil, fmt.Errorf("read the pool of hosts: %w", err)
	}
	all := records{}
	for _, r := range rows {
		all[r.address] = r
	}
	return all, nil
}

func (p pool) ours(r record) bool {
	return r.phase != free && r.installation == p.installation && r.cloud == p.cloud
}

func (p pool) heldBy(ctx context.Context, id string) (record, bool, error) {
	r, err := scanRecord(p.db.Reader().QueryRowContext(ctx, selectRecords+` WHERE holder = $1`, id))
	if errors.Is(err, sql.ErrNoRows) {
		return record{}, false, nil
	} else if err != nil {
		return record{}, false, fmt.Errorf("read the pool of hosts: %w", err)
	}
	return r, p.ours(r), nil
}

// claim does nothing to a host that is not free, and fails if the ID already holds another host.
func (p pool) claim(ctx context.Context, address, id, template string) error {
	_, err := p.change(ctx, `
		INSERT INTO hosts (address, phase, holder, installation, cloud, template) VALUES ($1, 'probing', $2, $3, $4, $5)
		ON CONFLICT (address) DO UPDATE SET phase = 'probing', holder = $2, installation = $3, cloud = $4, template = $5
		WHERE hosts.phase = 'free'`, address, id, p.installation, p.cloud, template)
	return err
}

func (p pool) handOut(ctx context.Context, r record) error {
	_, err := p.change(ctx, `UPDATE hosts SET phase = 'used', failures = 0, retry_at = 0, problem = ''
		WHERE address = $1 AND holder = $2 AND phase = 'probing'`, r.address, r.holder)
	return err
}

// unclaim frees a host that was never handed out, and so needs no cleaning.
func (p pool) unclaim(ctx context.Context, r record) (bool, error) {
	return p.change(ctx, `UPDATE hosts SET phase = 'free', holder = NULL
		WHERE address = $1 AND holder = $2 AND phase = 'probing'`, r.address, r.holder)
}

func (p pool) setAside(ctx context.Context, r record, problem error) error {
	backoff := min(firstBackoff<<min(r.failures, 10), maxBackoff)
	_, err := p.change(ctx, `UPDATE hosts SET phase = 'free', holder = NULL, failures = failures + 1, retry_at = $3, problem = $4, `+toTheBack+`
		WHERE address = $1 AND holder = $2 AND phase = 'probing'`,
		r.address, r.holder, time.Now().Add(backoff).UnixMilli(), text.OneLine(problem.Error(), maxProblemLength))
	return err
}

// lease makes the host dirty and lets one cleaner at it for a while. The same cleaner may extend that.
func (p pool) lease(ctx context.Context, r record, cleaner string, length time.Duration) (bool, error) {
	now := time.Now()
	return p.change(ctx, `UPDATE hosts SET phase = 'dirty', cleaner = $3, cleaner_until = $4
		WHERE address = $1 AND holder = $2 AND (cleaner = $3 OR cleaner_until <= $5)`,
		r.address, r.holder, cleaner, now.Add(length).UnixMilli(), now.UnixMilli())
}

func (p pool) markClean(ctx context.Context, r record, cleaner string) error {
	_, err := p.change(ctx, `UPDATE hosts SET phase = 'free', holder = NULL, cleaner = '', cleaner_until = 0,
		failures = 0, retry_at = 0, problem = '', `+toTheBack+` WHERE address = $1 AND cleaner = $2`, r.address, cleaner)
	return err
}

func (p pool) leaveDirty(ctx context.Context, r record, cleaner string, problem error) error {
	_, err := p.change(ctx, `UPDATE hosts SET cleaner = '', cleaner_until = 0, problem = $3, `+toTheBack+`
		WHERE address = $1 AND cleaner = $2`, r.address, cleaner, text.OneLine(problem.Error(), maxProblemLength))
	return err
}

func (p pool) change(ctx context.Context, statement string, args ...any) (bool, error) {
	changed, err := p.db.Exec(ctx, statement, args...)
	if err != nil {
		return false, fmt.Errorf("update the pool of hosts: %w", err)
	}
	return changed > 0, nil
}
