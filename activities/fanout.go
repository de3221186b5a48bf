package activities

import (
	"context"
	"sync"
	"time"

	"github.com/loopwright/loopwright/internal/text"
)

// Tally is how a number of jobs went. What failed is on record, and will be tried again.
type Tally struct {
	Done   int `json:"done"`
	Failed int `json:"failed,omitempty"`
	// Example is the first failure. The API shows them all.
	Example string `json:"example,omitempty"`
}

// gatherFor lets results share a transaction, which costs as much as dozens of them.
const gatherFor = 250 * time.Millisecond

// fanOut does up to limit jobs at once. It records results as they come, together
// with those that follow shortly, so that a slow job holds back no other's. The
// error that do returns is only counted; record learns of it from the result.
func fanOut[J, R any](ctx context.Context, jobs []J, limit int, do func(context.Context, J) (R, error), record func([]R) error) (tally Tally, err error) {
	type outcome struct {
		result R
		err    error
	}
	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	waiting, outcomes := make(chan J, len(jobs)), make(chan outcome, len(jobs))
	for _, job := range jobs {
		waiting <- job
	}
	close(waiting)
	for range min(limit, len(jobs)) {
		workers.Go(func() {
			for job := range waiting {
				result, err := do(ctx, job)
				outcomes <- outcome{result, err}
			}
		})
	}
	for err == nil && tally.Done+tally.Failed < len(jobs) {
		var (
			results  []R
			gathered <-chan time.Time
		)
		for waiting := true; waiting && tally.Done+tally.Failed < len(jobs); {
			select {
			case next := <-outcomes:
				if results = append(results, next.result); gathered == nil {
					gathered = time.After(gatherFor)
				}
				tally.count(next.err)
			case <-gathered:
				waiting = false
			}
		}
		err = record(results)
	}
	return tally, err
}

// tallyEach is fanOut for jobs that record their own results.
func tallyEach[J any](ctx context.Context, jobs []J, limit int, do func(context.Context, J) error) Tally {
	tally, _ := fanOut(ctx, jobs, limit, func(ctx context.Context, job J) (J, error) { return job, do(ctx, job) }, func([]J) error { return nil })
	return tally
}

func (t *Tally) count(err error) {
	if err == nil {
		t.Done++
	} else if t.Failed++; t.Failed == 1 {
		t.Example = text.OneLine(err.Error(), maxMessageRunes)
	}
}
