package delivery

import "github.com/loopwright/loopwright/drivers/policy"

// Doubt is why the mirror does not follow the engine's last answer about a policy.
type Doubt string

// While there is a doubt, components keep the last content that was beyond it.
const (
	// Missing: the engine no longer has it.
	Missing Doubt = "missing"
	// Regressed: the engine serves a lower version than before, or the content that a change has just replaced.
	Regressed Doubt = "regressed"
	// Unusable: its newest version has no config.
	Unusable Doubt = "unusable"
)

// mirror is what is known of one policy. Times are milliseconds, and 0 for never.
type mirror struct {
	id string
	// digest and version are those of the content to deliver, or "" if there is none.
	digest, version string
	// settled is the clock at which the look began that last confirmed digest. A component
	// that joined later may have fetched something newer, so the mirror does not apply to it yet.
	settled      int64
	doubt        Doubt
	doubtedSince int64

	// heard is the clock of the last notice.
	heard, heardAt int64
	// Notices can outrun the engine. Until watchUntil, an answer that shows no change is not the last word.
	watchUntil int64
	// awaited is an announced version that the engine has not served yet.
	awaited      string
	awaitedUntil int64
	// Until promisedUntil, new content is expected under the version that is held already, as CLAMP's is.
	promisedUntil int64
	// former is what such content replaced, with no notice since. An engine that serves it again may be lagging.
	former string
	// removalAt is when a removal was announced, and reloaded is set if a load was announced after it.
	removalAt      int64
	removalVersion string
	reloaded       bool

	lookedAt int64
	// problem is why the last look got no answer.
	problem string
}

const selectMirrors = `SELECT m.policy_id, m.digest, COALESCE(b.version, ''), settled, doubt, doubted_since, heard, heard_at, watch_until,
	awaited, awaited_until, promised_until, former, removal_at, removal_version, reloaded, looked_at, problem
	FROM policy_mirror m LEFT JOIN policy_bodies b ON b.digest = m.digest `

func (m *mirror) columns() []any {
	return []any{
		&m.id, &m.digest, &m.version, &m.settled, &m.doubt, &m.doubtedSince, &m.heard, &m.heardAt, &m.watchUntil,
		&m.awaited, &m.awaitedUntil, &m.promisedUntil, &m.former, &m.removalAt, &m.removalVersion, &m.reloaded, &m.lookedAt, &m.problem,
	}
}

func (t *tx) mirror(id string) mirror {
	m, _ := row(t, (*mirror).columns, selectMirrors+`WHERE m.policy_id = $1`, id)
	m.id = id
	return m
}

func (t *tx) save(m mirror) {
	t.exec(`DELETE FROM policy_mirror WHERE policy_id = $1`, m.id)
	t.exec(`INSERT INTO policy_mirror (policy_id, digest, settled, doubt, doubted_since, heard, heard_at, watch_until,
		awaited, awaited_until, promised_until, former, removal_at, removal_version, reloaded, looked_at, problem)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17)`,
		m.id, m.digest, m.settled, m.doubt, m.doubtedSince, m.heard, m.heardAt, m.watchUntil,
		m.awaited, m.awaitedUntil, m.promisedUntil, m.former, m.removalAt, m.removalVersion, bit(m.reloaded), m.lookedAt, m.problem)
}

// content is a policy with all that is derived from its body, which is worked out before a transaction opens.
type content struct {
	policy.Policy
	digest, version string
	outline         policy.Policy
}

func contentOf(p policy.Policy) content {
	return content{Policy: p, digest: p.Digest(), version: p.Version(), outline: p.Outline()}
}

func (t *tx) keep(c content) {
	if !t.exists(`SELECT 1 FROM policy_bodies WHERE digest = $1`, c.digest) {
		t.exec(`INSERT INTO policy_bodies (digest, policy_id, version, outline, body) VALUES ($1, $2, $3, $4, $5)`,
			c.digest, c.ID, c.version, string(c.outline.Body), string(c.Body))
	}
	t.exec(`UPDATE policy_bodies SET unused_since = 0 WHERE digest = $1 AND unused_since <> 0`, c.digest)
}

func (t *tx) held(id string) bool {
	return t.exists(`SELECT 1 FROM held_policies WHERE policy_id = $1`, id)
}
