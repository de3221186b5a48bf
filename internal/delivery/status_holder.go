package delivery

import (
	"fmt"
	"slices"
	"time"
)

// Holder is a component, with what it holds of one policy.
type Holder struct {
	Name       string    `json:"name"`
	Deployment string    `json:"deployment"`
	Node       string    `json:"node"`
	Version    string    `json:"version,omitempty"`
	Revision   string    `json:"revision,omitempty"`
	Behind     bool      `json:"behind"`
	Reason     string    `json:"reason,omitempty"`
	Replicas   []Replica `json:"replicas"`
}

// Replica is the last run of a component's script in one replica.
type Replica struct {
	Name     string `json:"name"`
	Behind   bool   `json:"behind"`
	Attempts int    `json:"attempts"`
	// Problem is left out if the failure kept only other policies from the replica.
	Problem string    `json:"problem,omitempty"`
	RanAt   time.Time `json:"ran_at,omitzero"`
}

// obstacles are what the ledger has noted against a component, whichever policy they concern.
type obstacles struct {
	write, listing string
}

func (t *tx) holder(m mirror, s stake) Holder {
	h := Holder{Name: s.name, Version: s.heldVersion, Revision: ShortDigest(s.held), Behind: s.lag != inStep, Replicas: t.replicas(m.id, s)}
	noted, _ := row(t, func(o *obstacles) []any { return []any{&h.Deployment, &h.Node, &o.write, &o.listing} },
		`SELECT d.id, node, problem, script_problem FROM `+liveFollowers+` WHERE name = $1`, s.name)
	switch s.lag {
	case inStep:
	case unwritten:
		h.Reason = writeReason(noted.write, t.queued(Write, s.name))
	case unrun:
		h.Reason = scriptReason(noted.listing, h.Replicas, t.queued(Script, s.name))
	case tied:
		h.Reason = "a filter that matches this policy cannot choose: " + s.tie
	case awaiting, unconfirmed, unasked:
		h.Reason = engineReason(m, s.lag)
	}
	return h
}

func (t *tx) queued(kind Kind, subject string) bool {
	return t.exists(`SELECT 1 FROM policy_work WHERE kind = $1 AND subject = $2`, kind, subject)
}

func (t *tx) replicas(id string, s stake) []Replica {
	type run struct {
		Replica
		told  string
		ranAt int64
	}
	replicas := []Replica{}
	for _, r := range rows(t, func(r *run) []any { return []any{&r.Name, &r.Attempts, &r.Problem, &r.told, &r.ranAt} },
		`SELECT replica, attempts, problem, told, ran_at FROM script_runs WHERE name = $1 ORDER BY replica`, s.name) {
		told := decode[Holding](t, r.told)[id] == s.held
		if told {
			r.Problem = ""
		}
		r.Behind, r.RanAt = !told || s.lag != inStep && s.lag != unrun, moment(r.ranAt)
		replicas = append(replicas, r.Replica)
	}
	return replicas
}

func writeReason(problem string, queued bool) string {
	switch {
	case queued && problem != "":
		return "a write is queued; the last one failed: " + problem
	case queued:
		return "a write is queued"
	case problem != "":
		return "the policy is too large: " + problem // nothing else fails a write without queuing it again
	}
	return "it will be written at the next catch-up"
}

func scriptReason(listing string, replicas []Replica, queued bool) string {
	failed := slices.DeleteFunc(slices.Clone(replicas), func(r Replica) bool { return r.Problem == "" })
	again := "runs again at the next change or catch-up"
	if queued {
		again = "will be tried again"
	}
	switch {
	case listing != "":
		return "its replicas could not be listed: " + listing
	case len(failed) > 0:
		return fmt.Sprintf("its script failed in %d of %d replicas, and %s; in %s: %s", len(failed), len(replicas), again, failed[0].Name, failed[0].Problem)
	}
	return "its script is pending"
}

func engineReason(m mirror, lag lag) string {
	cause, obstacle := "a change was announced", "the engine has yet to be asked"
	switch lag {
	case awaiting:
		cause, obstacle = "version "+m.awaited+" was announced and is awaited", "the engine has not served it yet"
	case unconfirmed:
		cause = "it was installed after the policy was last confirmed"
	}
	if m.problem != "" {
		obstacle = "the engine cannot be asked: " + m.problem
	} else if m.doubt != "" && lag != awaiting {
		obstacle = "the engine's answer is in doubt: " + string(m.state())
	}
	return cause + "; " + obstacle
}
