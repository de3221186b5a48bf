package delivery

import (
	"time"

	"github.com/loopwright/loopwright/drivers/policy"
)

// This file decides what notices and answers mean for a mirror. It does no I/O.

// watch is how long the engine is given to act on a notice.
func (s Settings) watch() int64 { return max(s.Grace, 5*time.Second).Milliseconds() }

// patience is how long an announced version is waited for: ten minutes by default.
func (s Settings) patience() int64 { return max(20*s.Grace.Milliseconds(), s.watch()) }

func (m *mirror) hear(n policy.Notice, s Settings, now, clock int64) {
	m.heard, m.heardAt, m.former = clock, now, ""
	if n.Removed || n.Version != "" {
		m.watchUntil = now + s.watch()
	}
	if !n.Removed {
		m.reloaded = true
		m.await(n.Version, s, now)
		if n.Version != "" && !policy.Older(n.Version, m.version) && !policy.Older(m.version, n.Version) {
			m.promisedUntil = now + s.patience()
		}
		return
	}
	if !policy.Older(n.Version, m.version) {
		m.promisedUntil = 0
	}
	if m.removalAt == 0 || !policy.Older(n.Version, m.removalVersion) {
		m.removalAt, m.removalVersion, m.reloaded = now, n.Version, false
	}
	if !policy.Older(n.Version, m.awaited) {
		m.awaited = ""
	}
}

func (m *mirror) await(version string, s Settings, now int64) {
	newer := policy.Older(m.version, version) || m.digest == "" && version != ""
	// The notice of its removal may have overtaken this one.
	withdrawn := m.digest != "" && m.removalAt != 0 && m.removalVersion != "" && !policy.Older(m.removalVersion, version)
	if newer && !withdrawn && !policy.Older(version, m.awaited) {
		m.awaited, m.awaitedUntil = version, now+s.patience()
	}
}

// removalAnnounced ignores the removal of an earlier version, which accompanies most updates.
func (m *mirror) removalAnnounced() bool {
	return m.removalAt != 0 && !policy.Older(m.removalVersion, m.version)
}

// answer is what the engine said about a policy.
type answer struct {
	// content has no digest if the policy is missing or unusable.
	content
	unusable bool
	// deliberate marks an absence that the engine itself vouches for.
	deliberate bool
	// began is the clock from before the engine was asked.
	began int64
	// held is true if any component holds the policy. Otherwise there is nothing to protect.
	held bool
}

// judge applies an answer. It reports whether digest is now beyond doubt.
func (m *mirror) judge(a answer, s Settings, now int64) (settled bool) {
	m.lookedAt, m.problem = now, ""
	if now >= m.awaitedUntil || a.digest != "" && !policy.Older(a.version, m.awaited) {
		m.awaited = ""
	}
	if a.deliberate && m.removalAt == 0 {
		m.removalAt, m.removalVersion = now, ""
	}
	doubt := m.doubtAbout(a)
	returned := m.doubt == Missing && a.digest != ""
	if doubt != m.doubt {
		m.doubt, m.doubtedSince = doubt, now
	}
	if doubt != "" && !m.overcome(s, now) {
		return false
	}

	// An answer from before the last notice says nothing about that notice.
	if a.digest != "" && a.began > m.heard {
		m.closeNotices(a, returned, now)
	}
	m.digest, m.version, m.settled, m.doubt = a.digest, a.version, a.began, ""
	return true
}

// closeNotices ends the expectations that content from the engine has met, or belied.
func (m *mirror) closeNotices(a answer, returned bool, now int64) {
	if returned || m.reloaded || now >= m.watchUntil {
		m.removalAt, m.removalVersion = 0, ""
	}
	if a.digest == m.digest {
		return
	}
	if m.former = ""; now < m.promisedUntil && a.version == m.version {
		m.former = m.digest
	}
	m.promisedUntil = 0
	// New content under the same version need not be the content that was announced.
	if a.version != m.version && m.removalAt == 0 {
		m.watchUntil = 0
	}
}

func (m *mirror) doubtAbout(a answer) Doubt {
	switch {
	case a.unusable:
		return Unusable
	case !a.held || m.digest == "":
		return ""
	case a.digest == "":
		return Missing
	case policy.Older(a.version, m.version), a.digest == m.former:
		return Regressed
	}
	return ""
}

// overcome reports whether the engine's answer counts in spite of the doubt.
func (m *mirror) overcome(s Settings, now int64) bool {
	// The version that survives a removal takes over at once.
	if m.doubt == Regressed && (s.NeverLags || m.awaited == "" && m.removalAnnounced()) {
		return true
	}
	at, comes := m.appliesAt(s)
	return comes && now >= at
}

// appliesAt says when the doubt ends if the engine keeps to its answer. Some never do by themselves.
func (m *mirror) appliesAt(s Settings) (at int64, comes bool) {
	switch {
	case m.doubt == Regressed:
		at = m.doubtedSince
	case m.doubt == Missing && m.removalAnnounced():
		at = max(m.doubtedSince, m.removalAt)
	default:
		return 0, false
	}
	at += s.Grace.Milliseconds()
	if m.doubt == Missing {
		at = max(at, m.promisedUntil)
	}
	if m.awaited != "" {
		at = max(at, m.awaitedUntil)
	}
	return at, true
}

// confirmRemoval lets a Missing policy go at the next look that still finds nothing.
func (m *mirror) confirmRemoval() {
	const epoch = 1 // any grace that counts from here is over
	m.doubtedSince, m.removalAt, m.removalVersion, m.reloaded = epoch, epoch, "", true
	m.awaited, m.promisedUntil = "", 0
}

// nextLook bounds the wait for the next look, if one is needed without a further notice.
func (m *mirror) nextLook(s Settings, now int64) (within time.Duration, needed bool) {
	until := func(at int64) time.Duration { return min(time.Duration(at-now)*time.Millisecond, passingWait) }
	if at, comes := m.appliesAt(s); comes {
		return until(at), true
	}
	switch {
	case m.awaited != "":
		return until(m.awaitedUntil), true
	case now < max(m.watchUntil, m.promisedUntil):
		return until(max(m.watchUntil, m.promisedUntil)), true
	}
	return lastingWait, m.doubt != ""
}
