package delivery

import (
	"maps"
	"slices"

	"github.com/loopwright/loopwright/drivers/policy"
)

// standing sets what a component holds of one policy beside the mirror of it.
type standing struct {
	id                string
	selected          bool
	held, heldVersion string
	digest, version   string
	awaited           string
	settled           int64
	doubt             Doubt
}

// standings covers each policy that a component wants or holds.
func (t *tx) standings(name string) []standing {
	return rows(t, func(s *standing) []any {
		return []any{&s.id, &s.selected, &s.held, &s.heldVersion, &s.digest, &s.version, &s.awaited, &s.settled, &s.doubt}
	}, `SELECT p.policy_id, p.selected, COALESCE(h.digest, ''), COALESCE(hb.version, ''), m.digest, COALESCE(mb.version, ''), m.awaited, m.settled, m.doubt
		FROM (SELECT policy_id, MAX(selected) AS selected FROM (
			SELECT policy_id, 1 AS selected FROM wanted_policies WHERE name = $1
			UNION ALL SELECT policy_id, 0 FROM held_policies WHERE name = $1) AS either GROUP BY policy_id) AS p
		JOIN policy_mirror m ON m.policy_id = p.policy_id
		LEFT JOIN policy_bodies mb ON mb.digest = m.digest
		LEFT JOIN held_policies h ON h.name = $1 AND h.policy_id = p.policy_id
		LEFT JOIN policy_bodies hb ON hb.digest = h.digest`, name)
}

func (t *tx) compare(f follower) (held, wanted Holding) {
	held, wanted = Holding{}, Holding{}
	standings := t.standings(f.Name)
	// What an update has dropped stays until what it has added can take its place, in the same write.
	swapping := slices.ContainsFunc(standings, func(s standing) bool { return s.coming(f.tenure) })
	for _, s := range standings {
		if held[s.id], wanted[s.id] = s.held, s.wanted(f.tenure); swapping && !s.selected {
			wanted[s.id] = s.held
		}
	}
	absent := func(_, digest string) bool { return digest == "" }
	maps.DeleteFunc(held, absent)
	maps.DeleteFunc(wanted, absent)
	return held, wanted
}

// coming reports whether an update has added the policy, and only a look is needed to deliver it.
func (s standing) coming(since tenure) bool {
	return s.selected && s.held == "" && s.settled < since.revised && s.digest != "" && s.doubt != Missing && s.doubt != Unusable
}

// wanted returns the digest that the component should hold, or "".
func (s standing) wanted(since tenure) string {
	switch {
	// What an update has dropped needs no look. What it has added comes from a look that is no older than its own fetch.
	case since.revised != 0 && !s.selected, s.held == "" && s.settled < since.revised:
		return ""
	// Its install may have fetched something that the mirror has yet to see.
	case s.settled < since.joined, s.awaited != "" && policy.Older(s.version, s.heldVersion):
		return s.held
	case s.selected:
		return s.digest
	}
	return ""
}
