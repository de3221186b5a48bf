package delivery

import (
	"context"
	"maps"
	"time"

	"github.com/loopwright/loopwright/internal/store"
)

// Call is a component whose Script is due.
type Call struct {
	Name, Owner               string
	DeploymentID, Incarnation string
	Instance                  store.Instance
	Script                    string
	// Held is what its replicas are to be told.
	Held Holding

	told   Holding
	toldTo map[string]Holding
	failed map[string]bool
	// unsure is set if any replica may have learnt of more than is recorded.
	unsure bool
}

// Due reports whether the script is to run in a replica. A change that was taken back counts
// too, since the replica may have read it, or taken it from a script that was never seen to succeed.
func (c Call) Due(replica string) bool {
	return c.unsure || c.failed[replica] || !maps.Equal(c.Told(replica), c.Held)
}

// Told returns what a replica is known to have. One that is new has read what was current at the last run.
func (c Call) Told(replica string) Holding {
	if told, known := c.toldTo[replica]; known {
		return told
	}
	return c.told
}

// Report is the result of a Script.
type Report struct {
	Call
	// Replicas has an entry for each one that is running, which is nil if it is up to date now.
	Replicas map[string]error
	// Err is why the replicas could not be listed.
	Err error
}

// Calls returns the scripts of a batch. Those of components that are still starting are put off.
func (l *Ledger) Calls(ctx context.Context, batch int64) (calls []Call, err error) {
	err = l.update(ctx, func(t *tx) {
		for _, f := range t.followers(batch) {
			started := t.exists(`SELECT 1 FROM attributes WHERE incarnation = $1 AND node = $2 AND instance = $3 AND name = $4`,
				f.incarnation, f.Node, f.Number, store.AddressesAttribute)
			switch j, _ := t.job(batch, Script, f.Name); {
			case f.script == "":
				t.finish(j)
			case !started:
				t.postpone(j, 5*time.Second)
			default:
				calls = append(calls, t.call(f, j.unsure))
				// The call covers all that has been queued so far.
				t.exec(`UPDATE policy_work SET again = 0, unsure = 0 WHERE kind = $1 AND subject = $2`, Script, f.Name)
			}
		}
	})
	return calls, err
}

func (t *tx) call(f follower, unsure bool) Call {
	c := Call{
		Name: f.Name, Owner: f.Owner, DeploymentID: f.deploymentID, Incarnation: f.incarnation, Instance: f.Instance, Script: f.script,
		Held: t.holding(f.Name), told: decode[Holding](t, f.told), toldTo: map[string]Holding{}, failed: map[string]bool{}, unsure: unsure,
	}
	for _, run := range rows(t, func(run *[3]string) []any { return []any{&run[0], &run[1], &run[2]} },
		`SELECT replica, told, problem FROM script_runs WHERE name = $1`, f.Name) {
		c.toldTo[run[0]], c.failed[run[0]] = decode[Holding](t, run[1]), run[2] != ""
	}
	return c
}

// postpone puts a script back without using up one of its attempts.
func (t *tx) postpone(j job, longest time.Duration) {
	t.repeat(j, t.backoff(j, longest))
	t.exec(`UPDATE policy_work SET attempts = $1 WHERE kind = $2 AND subject = $3`, j.attempts, j.kind, j.subject)
}

// Called records some of a batch's scripts. One that failed in any replica runs
// there again, up to the limit, and after that at the next change or catch-up.
func (l *Ledger) Called(ctx context.Context, batch int64, reports []Report) error {
	return l.update(ctx, func(t *tx) {
		for _, r := range reports {
			j, current := t.job(batch, Script, r.Name)
			if !current {
				t.queueUnsure(Script, r.Name) // it may have run after its successor
				continue
			}
			present := t.exec(`UPDATE followers SET script_problem = $1 WHERE name = $2 AND owner = $3`, problem(r.Err), r.Name, r.Owner)
			switch {
			case present && r.Err != nil:
				j.unsure = j.unsure || r.unsure
				t.postpone(j, passingWait)
			case present && t.noteRuns(r, j.attempts+1) && j.attempts+1 < t.ScriptAttempts:
				t.repeat(j, min(time.Second<<min(j.attempts, 5), passingWait))
			default:
				t.finish(j)
			}
		}
	})
}

func (t *tx) noteRuns(r Report, attempt int) (anyFailed bool) {
	held := t.encode(r.Held)
	t.exec(`UPDATE followers SET told = $1 WHERE name = $2`, held, r.Name)
	for replica := range r.toldTo {
		if _, running := r.Replicas[replica]; !running {
			t.exec(`DELETE FROM script_runs WHERE name = $1 AND replica = $2`, r.Name, replica)
		}
	}
	for replica, err := range r.Replicas {
		told := held
		if err != nil {
			told, anyFailed = t.encode(r.Told(replica)), true
		}
		// A replica that was up to date already keeps the record of its last run.
		t.exec(`INSERT INTO script_runs (name, replica, told, attempts, problem, ran_at) VALUES ($1, $2, $3, $4, $5, $6)
			ON CONFLICT (name, replica) DO UPDATE SET told = excluded.told, attempts = excluded.attempts, problem = excluded.problem, ran_at = excluded.ran_at
			WHERE script_runs.told <> excluded.told OR script_runs.problem <> '' OR excluded.problem <> ''`,
			r.Name, replica, told, attempt, problem(err), t.now)
	}
	return anyFailed
}
