package delivery

import (
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/internal/store"
)

// lag is what keeps a component from running with a policy as the engine has it.
type lag int

const (
	inStep lag = iota
	// unwritten: the key-value store does not have what the mirror has.
	unwritten
	// unconfirmed: its install fetched something else, and no look has settled since.
	unconfirmed
	// awaiting: the engine does not serve the version that it announced.
	awaiting
	// unasked: no look has settled since the last notice.
	unasked
	// tied: a unique filter that matches the policy cannot choose.
	tied
	// unrun: the key-value store is right, but not every replica has been told.
	unrun
)

// stake is one component's part in one policy.
type stake struct {
	standing
	tenure
	name string
	// assured is set if it wants the policy however a tie ends.
	assured bool
	tie     string
	lag     lag
}

// liveFollowers leaves out, as delivery does, the components that are being taken down.
const liveFollowers = `followers JOIN component_names USING (name) JOIN deployments d USING (incarnation)`

const isLive = `d.state IN ('` + string(store.Installing) + `', '` + string(store.Installed) + `')`

// stakes returns, by name, the components that want or hold a policy, or have yet to be told that it is gone.
func (t *tx) stakes(m mirror, untold map[string]bool) []stake {
	stakes := rows(t, func(s *stake) []any {
		return []any{&s.name, &s.joined, &s.revised, &s.selected, &s.assured, &s.tie, &s.held}
	}, `
		SELECT name, joined, revised, selected, assured, tie, held FROM (
			SELECT name, MAX(selected) AS selected, MAX(assured) AS assured, MAX(tie) AS tie, MAX(held) AS held FROM (
				SELECT name, 1 AS selected, 1 AS assured, '' AS tie, '' AS held FROM named_policies WHERE policy_id = $1
				UNION ALL SELECT name, 0, 0, '', digest FROM held_policies WHERE policy_id = $1
				UNION ALL SELECT name, chosen, CASE WHEN tie = '' THEN 1 ELSE 0 END, tie, ''
					FROM policy_matches JOIN policy_filters ON id = filter_id JOIN used_filters USING (filter_id)
					WHERE policy_id = $1 AND (chosen = 1 OR tie <> '')
			) AS ways GROUP BY name
		) AS concerned JOIN followers USING (name) JOIN component_names USING (name) JOIN deployments d USING (incarnation) WHERE `+isLive, m.id)

	versions, listed := map[string]string{"": "", m.digest: m.version}, make(map[string]bool, len(stakes))
	for i := range stakes {
		s := &stakes[i]
		if _, known := versions[s.held]; !known {
			versions[s.held] = value[string](t, `SELECT version FROM policy_bodies WHERE digest = $1`, s.held)
		}
		s.heldVersion, s.digest, s.version, s.awaited, s.settled = versions[s.held], m.digest, m.version, m.awaited, m.settled
		s.lag, listed[s.name] = s.lagBehind(m, untold[s.name]), true
	}
	for name := range untold {
		if !listed[name] {
			stakes = append(stakes, stake{name: name, lag: unrun})
		}
	}
	slices.SortFunc(stakes, func(a, b stake) int { return strings.Compare(a.name, b.name) })
	return stakes
}

// lagBehind puts what is certain before what may turn out to be no change.
func (s stake) lagBehind(m mirror, untold bool) lag {
	ahead := m.awaited != "" && s.held != "" && !policy.Older(s.heldVersion, m.awaited)
	switch {
	case s.wanted(s.tenure) != s.held:
		return unwritten
	case untold:
		return unrun
	case s.tie != "" && !s.assured:
		return tied
	case ahead:
		return inStep
	case m.awaited != "":
		return awaiting
	case s.selected && s.held != m.digest, !s.selected && s.held != "":
		return unconfirmed
	case m.heard > m.settled && (m.doubt == "" && m.settled != 0 || m.problem != ""):
		return unasked
	}
	return inStep
}

// scriptsOutstanding selects the only components whose replicas may not know what they hold.
const scriptsOutstanding = `SELECT subject FROM policy_work WHERE kind = '` + string(Script) + `' UNION SELECT name FROM script_runs WHERE problem <> ''`

// untold returns, for each policy, the components with a replica that has not been told what they hold of it.
func (t *tx) untold() map[string]map[string]bool {
	holdings := map[string]Holding{}
	for _, h := range rows(t, func(h *[3]string) []any { return []any{&h[0], &h[1], &h[2]} },
		`SELECT name, policy_id, digest FROM held_policies WHERE name IN (`+scriptsOutstanding+`)`) {
		if holdings[h[0]] == nil {
			holdings[h[0]] = Holding{}
		}
		holdings[h[0]][h[1]] = h[2]
	}
	untold := map[string]map[string]bool{}
	for _, r := range rows(t, func(r *[2]string) []any { return []any{&r[0], &r[1]} },
		`WITH outstanding AS (SELECT name, told FROM `+liveFollowers+` WHERE script <> '' AND `+isLive+` AND name IN (`+scriptsOutstanding+`))
		SELECT name, told FROM outstanding UNION SELECT name, r.told FROM script_runs r JOIN outstanding USING (name)`) {
		for _, id := range differences(holdings[r[0]], decode[Holding](t, r[1])) {
			if untold[id] == nil {
				untold[id] = map[string]bool{}
			}
			untold[id][r[0]] = true
		}
	}
	return untold
}

func differences(a, b Holding) (ids []string) {
	for id, digest := range a {
		if b[id] != digest {
			ids = append(ids, id)
		}
	}
	for id := range b {
		if a[id] == "" {
			ids = append(ids, id)
		}
	}
	return ids
}
