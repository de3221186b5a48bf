package delivery

import (
	"context"
	"errors"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/internal/text"
)

const maxProblemRunes = 600

// problem makes an error fit to be shown. No error gives "".
func problem(err error) string {
	if err == nil {
		return ""
	}
	return text.OneLine(err.Error(), maxProblemRunes)
}

// Sighting is the result of a Look: what policy.Engine.Latest returned for an id.
type Sighting struct {
	ID     string
	Policy policy.Policy
	Err    error
}

// News is a look that an operator should hear of: the policy has changed, or it has
// come into a Doubt which only a person, or the engine, can end.
type News struct {
	ID string
	// Revision is "" if the policy has been removed.
	Version, Revision string
	Doubt             Doubt
}

// Looked records some of a batch's looks, and queues a write for each component that they concern.
func (l *Ledger) Looked(ctx context.Context, batch int64, sightings []Sighting) (news []News, err error) {
	answers := make([]answer, len(sightings))
	for i, s := range sightings {
		_, unusable := errors.AsType[*policy.UnusableError](s.Err)
		answers[i] = answer{began: batch, unusable: unusable, deliberate: errors.Is(s.Err, policy.ErrRemoved)}
		if s.Err == nil {
			answers[i].content = contentOf(s.Policy)
		}
	}
	err = l.update(ctx, func(t *tx) {
		var revisions []revision
		for i, s := range sightings {
			j, current := t.job(batch, Look, s.ID)
			if !current {
				continue
			}
			before := t.mirror(s.ID)
			if s.Err != nil && !errors.Is(s.Err, policy.ErrNotFound) {
				t.lookFailed(j, before, s.Err)
				continue
			}
			m, settled := t.apply(j, before, answers[i])
			if settled {
				revisions = append(revisions, revisionOf(before, m, answers[i]))
				if m.digest != before.digest && t.followed(m.id) {
					news = append(news, News{ID: m.id, Version: m.version, Revision: ShortDigest(m.digest)})
				}
			} else if _, comes := m.appliesAt(t.Settings); !comes && m.doubt != before.doubt {
				news = append(news, News{ID: m.id, Doubt: m.doubt})
			}
		}
		t.spread(revisions, batch)
		t.noteCatchUp()
	})
	return news, err
}

func (t *tx) lookFailed(j job, m mirror, err error) {
	// Should a filter turn out to want it, a catch-up's search brings it back.
	if !t.followed(m.id) && (t.now-j.queuedAt > t.patience() || !t.exists(`SELECT 1 FROM used_filters`)) {
		t.finish(j)
		return
	}
	m.problem = problem(err)
	t.save(m)
	t.repeat(j, t.backoff(j, passingWait))
}

func (t *tx) followed(id string) bool {
	return t.held(id) || t.exists(`SELECT 1 FROM wanted_policies WHERE policy_id = $1`, id)
}

func (t *tx) apply(j job, m mirror, a answer) (_ mirror, settled bool) {
	a.held = t.held(m.id)
	if settled = m.judge(a, t.Settings, t.now); settled && a.digest != "" {
		t.keep(a.content)
	}
	t.save(m)
	if within, needed := m.nextLook(t.Settings, t.now); needed && (m.doubt != Unusable || a.held) {
		j.catchUp = false
		t.repeat(j, t.backoff(j, within))
	} else {
		t.finish(j)
	}
	return m, settled
}

// revision is a policy as a look has settled it.
type revision struct {
	// outline has no body if the policy is gone.
	outline policy.Policy
	// Components and filters that were added after the clock since have yet to learn of it.
	since int64
}

func revisionOf(before, after mirror, a answer) revision {
	r := revision{outline: policy.Policy{ID: after.id, Body: a.outline.Body}, since: before.settled}
	if after.digest != before.digest || after.awaited != before.awaited {
		r.since = 0
	}
	return r
}

// spread queues a write for each component that wants or holds one of the policies and may be out of date.
func (t *tx) spread(revisions []revision, began int64) {
	const concerned = `SELECT name FROM followers WHERE name IN (
		SELECT name FROM wanted_policies WHERE policy_id = $4 UNION ALL SELECT name FROM held_policies WHERE policy_id = $4)
		AND (joined > $5 OR revised > $5)`
	t.rematch(revisions)
	for _, r := range revisions {
		t.queueAll(Write, urgent, concerned, r.outline.ID, r.since)
		// One that joined, or was revised, during the look needs another, and could not ask for it if its filter has only now matched.
		t.queueAll(Look, urgent, `SELECT $4 WHERE EXISTS (`+concerned+`)`, r.outline.ID, began)
	}
}
