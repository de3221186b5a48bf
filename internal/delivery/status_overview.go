package delivery

import (
	"context"
	"time"
)

const maxProblems = 100

// Overview is the state of delivery as a whole.
type Overview struct {
	CatchUp struct {
		BeganAt     time.Time `json:"began_at,omitzero"`
		SucceededAt time.Time `json:"succeeded_at,omitzero"`
		Running     bool      `json:"running"`
	} `json:"catch_up"`
	Pending struct {
		Looks    int `json:"looks"`
		Searches int `json:"searches"`
		Writes   int `json:"writes"`
		Scripts  int `json:"scripts"`
	} `json:"pending"`
	// UnconfirmedRemovals are the policies that went Missing unannounced.
	UnconfirmedRemovals []string  `json:"unconfirmed_removals"`
	Problems            []Problem `json:"problems"`
}

// Problem is a fault of a policy, a filter or a component. The Subject of a filter is its definition.
type Problem struct {
	Kind    string `json:"kind"`
	Subject string `json:"subject"`
	Problem string `json:"problem"`
}

// Overview reads the state of delivery as a whole.
func (l *Ledger) Overview(ctx context.Context) (o Overview, err error) {
	err = l.view(ctx, func(t *tx) {
		times, _ := row(t, func(at *[2]int64) []any { return []any{&at[0], &at[1], &o.CatchUp.Running} },
			`SELECT catch_up_began, catch_up_succeeded, catching_up FROM policy_state`)
		o.CatchUp.BeganAt, o.CatchUp.SucceededAt = moment(times[0]), moment(times[1])
		for kind, count := range map[Kind]*int{Look: &o.Pending.Looks, Search: &o.Pending.Searches, Write: &o.Pending.Writes, Script: &o.Pending.Scripts} {
			*count = value[int](t, `SELECT COUNT(*) FROM policy_work WHERE kind = $1`, kind)
		}
		o.UnconfirmedRemovals = []string{}
		for _, m := range rows(t, (*mirror).columns, selectMirrors+`WHERE doubt = $1 ORDER BY m.policy_id`, Missing) {
			if !m.removalAnnounced() && t.held(m.id) {
				o.UnconfirmedRemovals = append(o.UnconfirmedRemovals, m.id)
			}
		}
		o.Problems = t.problems()
	})
	return o, err
}

// problems lists causes before their effects: policies, then filters, then components.
func (t *tx) problems() []Problem {
	const (
		policies   = ` FROM policy_mirror WHERE policy_id IN (` + policiesInUse + `) AND `
		filters    = ` FROM policy_filters WHERE id IN (SELECT filter_id FROM used_filters) AND `
		components = ` FROM ` + liveFollowers + ` WHERE ` + isLive + ` AND `
	)
	problems := []Problem{}
	for _, query := range []string{
		`SELECT 'policy', policy_id, problem` + policies + `problem <> ''`,
		`SELECT 'policy', policy_id, 'its newest version has no config'` + policies + `doubt = '` + string(Unusable) + `'`,
		`SELECT 'filter', definition, problem` + filters + `problem <> ''`,
		`SELECT 'filter', definition, tie` + filters + `tie <> ''`,
		`SELECT 'component', name, problem` + components + `problem <> ''`,
		`SELECT 'component', name, 'its replicas could not be listed: ' || script_problem` + components + `script_problem <> ''`,
		`SELECT 'component', name, 'its script failed in ' || replica || ': ' || r.problem
			FROM ` + liveFollowers + ` JOIN script_runs r USING (name) WHERE ` + isLive + ` AND r.problem <> ''`,
	} {
		problems = append(problems, rows(t, func(p *Problem) []any { return []any{&p.Kind, &p.Subject, &p.Problem} },
			query+` ORDER BY 2, 3 LIMIT $1`, maxProblems-len(problems))...)
	}
	return problems
}
