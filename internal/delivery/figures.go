package delivery

import (
	"context"
	"time"
)

// Figures are what monitoring asks often. Unlike an Overview, they come from the queue alone.
type Figures struct {
	// Queues lacks the kinds that have no work.
	Queues map[Kind]Queue
	// CaughtUpAt is zero until a catch-up has succeeded.
	CaughtUpAt time.Time
}

// Queue is the work of one kind that remains. Queuing a subject again, as a catch-up does, renews its time.
type Queue struct {
	Count  int
	Oldest time.Time
}

// Figures reads how far behind delivery is.
func (l *Ledger) Figures(ctx context.Context) (f Figures, err error) {
	type sum struct {
		kind   Kind
		count  int
		oldest int64
	}
	f.Queues = map[Kind]Queue{}
	err = l.view(ctx, func(t *tx) {
		for _, s := range rows(t, func(s *sum) []any { return []any{&s.kind, &s.count, &s.oldest} },
			`SELECT kind, COUNT(*), MIN(queued_at) FROM policy_work GROUP BY kind`) {
			f.Queues[s.kind] = Queue{Count: s.count, Oldest: moment(s.oldest)}
		}
		f.CaughtUpAt = moment(value[int64](t, `SELECT catch_up_succeeded FROM policy_state`))
	})
	return f, err
}
