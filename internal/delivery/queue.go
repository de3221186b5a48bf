package delivery

import (
	"context"
	"slices"
	"time"
)

// Kind is a kind of work.
type Kind string

// The subject of a Look is a policy id, that of a Search a filter's, and that of the others a component name.
const (
	Look   Kind = "look"
	Search Kind = "search"
	Write  Kind = "write"
	Script Kind = "script"
)

// urgent is the due time of what a change has caused. It goes ahead of a catch-up's checks.
const urgent = 0

// Batch is a page of work that one activity does.
type Batch struct {
	ID   int64
	Kind Kind
	// Pool is set for a Script: the one that started its components, if any has yet.
	Pool string
	// Subjects are sorted.
	Subjects []string
}

// Round is the answer to Claim.
type Round struct {
	Batches []Batch
	// Next is when more work falls due, or zero if none is waiting.
	Next time.Time
}

// Claim hands out the work that is due, as far as the bounds on concurrency
// allow. There is one caller, who names the batches that are still running.
// What any other batch left undone is queued again.
func (l *Ledger) Claim(ctx context.Context, running []int64) (round Round, err error) {
	err = l.update(ctx, func(t *tx) {
		for _, batch := range values[int64](t, `SELECT DISTINCT batch FROM policy_work WHERE batch > 0`) {
			if !slices.Contains(running, batch) {
				t.exec(`UPDATE policy_work SET batch = 0, unsure = 1, due_at = $1 WHERE batch = $2`, t.now+shortestWait.Milliseconds(), batch)
			}
		}
		round.Batches = slices.Concat(t.claim(Look, "", 16, 32), t.claim(Search, "", 4, 4), t.claim(Write, "", 100, 400), t.claimScripts())
		t.exec(`UPDATE policy_state SET clock = $1`, t.clock)
		if next := values[int64](t, `SELECT due_at FROM policy_work WHERE batch = 0 ORDER BY due_at LIMIT 1`); len(next) > 0 {
			round.Next = time.UnixMilli(next[0])
		}
	})
	return round, err
}

// poolOfScript is an expression on a row of policy_work.
const poolOfScript = `COALESCE((SELECT pool FROM component_pools WHERE name = subject), '')`

// claimScripts gives each pool room of its own, so that one with no worker holds up no other.
func (t *tx) claimScripts() (batches []Batch) {
	for _, pool := range values[string](t, `SELECT DISTINCT `+poolOfScript+` FROM policy_work WHERE batch = 0 AND kind = $1 AND due_at <= $2 ORDER BY 1`, Script, t.now) {
		batches = append(batches, t.claim(Script, pool, 16, 64)...)
	}
	return batches
}

// claim leaves half of the room to first attempts, so that what keeps failing cannot crowd them out.
func (t *tx) claim(kind Kind, pool string, pageSize, room int) (batches []Batch) {
	inPool := `'' = $2 `
	if kind == Script {
		inPool = poolOfScript + ` = $2 `
	}
	// With kind in the WHERE clause, SQLite would go through all that is queued.
	inHand := `SELECT COUNT(*) FILTER (WHERE kind = $1 AND ` + inPool + `) FROM policy_work WHERE batch > 0 `
	due := `SELECT subject FROM policy_work WHERE batch = 0 AND kind = $1 AND due_at <= $3 AND ` + inPool
	free := room - value[int](t, inHand, kind, pool)
	subjects := values[string](t, due+`AND attempts = 0 ORDER BY due_at LIMIT $4`, kind, pool, t.now, max(free, 0))
	free = min(free-len(subjects), room/2-value[int](t, inHand+`AND attempts > 0`, kind, pool))
	subjects = append(subjects, values[string](t, due+`AND attempts > 0 ORDER BY due_at LIMIT $4`, kind, pool, t.now, max(free, 0))...)

	for page := range slices.Chunk(subjects, pageSize) {
		t.clock++
		for _, subject := range page {
			t.exec(`UPDATE policy_work SET batch = $1, again = 0 WHERE kind = $2 AND subject = $3`, t.clock, kind, subject)
		}
		batches = append(batches, Batch{ID: t.clock, Kind: kind, Pool: pool, Subjects: slices.Sorted(slices.Values(page))})
	}
	return batches
}

// Due reports whether any work is waiting for a worker, or in the hands of one.
func (l *Ledger) Due(ctx context.Context) (due bool, err error) {
	err = l.view(ctx, func(t *tx) { due = t.exists(`SELECT 1 FROM policy_work WHERE due_at <= $1`, t.now) })
	return due, err
}

// Subjects returns what a batch has yet to do.
func (l *Ledger) Subjects(ctx context.Context, batch int64) (subjects []string, err error) {
	err = l.view(ctx, func(t *tx) { subjects = t.subjects(batch) })
	return subjects, err
}

func (t *tx) subjects(batch int64) []string {
	return values[string](t, `SELECT subject FROM policy_work WHERE batch = $1 ORDER BY subject`, batch)
}

// queueAll queues the subjects that a query selects. Its arguments begin at $4.
func (t *tx) queueAll(kind Kind, due int64, query string, args ...any) {
	t.exec(`INSERT INTO policy_work (kind, subject, due_at, queued_at)
		WITH chosen (subject) AS (`+query+`) SELECT DISTINCT $1, subject, CAST($2 AS BIGINT), CAST($3 AS BIGINT) FROM chosen WHERE TRUE
		ON CONFLICT (kind, subject) DO UPDATE SET again = 1, attempts = 0, queued_at = excluded.queued_at,
			due_at = CASE WHEN excluded.due_at < policy_work.due_at THEN excluded.due_at ELSE policy_work.due_at END`,
		append([]any{kind, due, t.now}, args...)...)
}

func (t *tx) queue(kind Kind, due int64, subject string) { t.queueAll(kind, due, `SELECT $4`, subject) }

// queueUnsure queues work whose subject may not be in the state that the books show.
func (t *tx) queueUnsure(kind Kind, subject string) {
	t.queue(kind, urgent, subject)
	t.exec(`UPDATE policy_work SET unsure = 1 WHERE kind = $1 AND subject = $2`, kind, subject)
}

// job is a piece of work in a batch's hands.
type job struct {
	kind     Kind
	subject  string
	queuedAt int64
	attempts int
	again    bool
	unsure   bool
	catchUp  bool
}

// job finds nothing if the batch was given up for lost. Its results are then out of date.
func (t *tx) job(batch int64, kind Kind, subject string) (job, bool) {
	return row(t, func(j *job) []any {
		return []any{&j.kind, &j.subject, &j.queuedAt, &j.attempts, &j.again, &j.unsure, &j.catchUp}
	}, `SELECT kind, subject, queued_at, attempts, again, unsure, catch_up FROM policy_work WHERE kind = $1 AND subject = $2 AND batch = $3`, kind, subject, batch)
}

// finish ends a job, unless it was queued anew in the meantime.
func (t *tx) finish(j job) {
	if j.again {
		t.repeat(j, 0)
		return
	}
	t.exec(`DELETE FROM policy_work WHERE kind = $1 AND subject = $2`, j.kind, j.subject)
}

// repeat puts a job back, to be done again after a wait, or at once if it was queued anew in the meantime.
func (t *tx) repeat(j job, wait time.Duration) {
	if j.again {
		t.exec(`UPDATE policy_work SET batch = 0, unsure = $1 WHERE kind = $2 AND subject = $3`, bit(j.unsure), j.kind, j.subject)
		return
	}
	t.exec(`UPDATE policy_work SET batch = 0, attempts = attempts + 1, due_at = $1, unsure = $2, catch_up = $3 WHERE kind = $4 AND subject = $5`,
		t.now+wait.Milliseconds(), bit(j.unsure), bit(j.catchUp), j.kind, j.subject)
}

const (
	shortestWait = 500 * time.Millisecond
	// A passing fault is tried again at least every passingWait, and what needs a person every lastingWait.
	passingWait = 30 * time.Second
	lastingWait = 5 * time.Minute
)

// backoff is half of the time that a job has taken so far, so the end of an outage is noticed in proportion.
func (t *tx) backoff(j job, longest time.Duration) time.Duration {
	return min(max(time.Duration(t.now-j.queuedAt)*time.Millisecond/2, shortestWait), longest)
}
