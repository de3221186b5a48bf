package delivery

import (
	"context"

	"github.com/loopwright/loopwright/drivers/policy"
)

// Demand is all that components follow, as a policy handler needs to know it.
type Demand struct {
	// Policies are those that some component names or holds, by id.
	Policies map[string]Usage
	Filters  map[string]policy.Filter
}

// Usage is what components hold of one policy.
type Usage struct {
	// Versions maps the digest of each body that is held to its version.
	Versions map[string]string
	// Lacking is set if a component wants it and holds none.
	Lacking bool
	// Pending is set if what is held may be about to change.
	Pending bool
}

// Demand reads what components follow.
func (l *Ledger) Demand(ctx context.Context) (d Demand, err error) {
	err = l.view(ctx, func(t *tx) { d = t.demand() })
	return d, err
}

func (t *tx) demand() Demand {
	d := Demand{Policies: map[string]Usage{}, Filters: map[string]policy.Filter{}}
	for _, id := range values[string](t, policiesInUse) {
		m := t.mirror(id)
		usage := Usage{Versions: map[string]string{}, Pending: m.doubt != ""}
		for _, s := range t.stakes(m, nil) {
			if s.held != "" {
				usage.Versions[s.held] = s.heldVersion
			}
			usage.Lacking = usage.Lacking || s.selected && s.held == ""
			usage.Pending = usage.Pending || s.lag != inStep
		}
		if usage.Lacking || len(usage.Versions) > 0 {
			d.Policies[id] = usage
		}
	}
	for _, f := range rows(t, (*filter).columns,
		selectFilters+`WHERE id IN (SELECT filter_id FROM `+liveFollowers+` JOIN used_filters USING (name) WHERE `+isLive+`)`) {
		d.Filters[f.id] = decode[policy.Filter](t, f.definition)
	}
	return d
}

// Subscriber is one component's part in the Demand.
type Subscriber struct {
	Name, Deployment, Node string
	// Versions has each policy that it names or holds, with "" for one that it does not hold.
	Versions  map[string]string
	FilterIDs []string
}

// Subscribers lists the components by name, with the Demand of the same moment.
func (l *Ledger) Subscribers(ctx context.Context) (subscribers []Subscriber, d Demand, err error) {
	err = l.view(ctx, func(t *tx) {
		d = t.demand()
		subscribers = rows(t, func(s *Subscriber) []any { return []any{&s.Name, &s.Deployment, &s.Node} },
			`SELECT name, d.id, node FROM `+liveFollowers+` WHERE `+isLive+` ORDER BY name`)
		byName := map[string]*Subscriber{}
		for i := range subscribers {
			subscribers[i].Versions, byName[subscribers[i].Name] = map[string]string{}, &subscribers[i]
		}
		for _, r := range rows(t, func(r *[3]string) []any { return []any{&r[0], &r[1], &r[2]} },
			`SELECT name, policy_id, MAX(digest) FROM (SELECT name, policy_id, '' AS digest FROM named_policies
				UNION ALL SELECT name, policy_id, digest FROM held_policies) AS either GROUP BY name, policy_id`) {
			if s := byName[r[0]]; s != nil {
				s.Versions[r[1]] = d.Policies[r[1]].Versions[r[2]]
			}
		}
		for _, r := range rows(t, func(r *[2]string) []any { return []any{&r[0], &r[1]} }, `SELECT name, filter_id FROM used_filters ORDER BY filter_id`) {
			if s := byName[r[0]]; s != nil {
				s.FilterIDs = append(s.FilterIDs, r[1])
			}
		}
	})
	return subscribers, d, err
}
