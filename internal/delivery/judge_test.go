package delivery

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/drivers/policy"
)

// trial is a mirror of a policy that components hold as "2a": version 2, content a.
type trial struct {
	*testing.T
	mirror
	now, clock int64
}

type event func(*trial)

func loaded(version string) event  { return notice(policy.Notice{Version: version}) }
func removed(version string) event { return notice(policy.Notice{Version: version, Removed: true}) }

func notice(n policy.Notice) event {
	return func(t *trial) { t.hear(n, usual, t.now, t.clock) }
}

func after(d time.Duration) event { return func(t *trial) { t.now += d.Milliseconds() } }
func confirmed(t *trial)          { t.confirmRemoval() }

// look has the engine serve an edition, or nothing, and says what the mirror is to have afterwards.
func look(served, want string, doubt Doubt, quirks ...func(*answer)) event {
	return func(t *trial) {
		a := answer{content: content{digest: served, version: strings.TrimRight(served, "ab")}, began: t.clock, held: true}
		for _, quirk := range quirks {
			quirk(&a)
		}
		assert.Equal(t, doubt == "", t.judge(a, usual, t.now), "settled, at step %d", t.clock)
		assert.Equal(t, want, t.digest, "at step %d", t.clock)
		assert.Equal(t, doubt, t.doubt, "at step %d", t.clock)
	}
}

func unheld(a *answer)     { a.held = false }
func unusable(a *answer)   { a.unusable = true }
func deliberate(a *answer) { a.deliberate = true }
func overtaken(a *answer)  { a.began = 0 }

// looksAgain takes 0 for never.
func looksAgain(want time.Duration) event {
	return func(t *trial) {
		within, needed := t.nextLook(usual, t.now)
		assert.Equal(t, want, within*time.Duration(bit(needed)), "at step %d", t.clock)
	}
}

func TestJudge(t *testing.T) {
	const second, grace, patience = time.Second, 30 * time.Second, 10 * time.Minute
	for name, events := range map[string][]event{
		"an announced version applies at once":   {loaded("3"), look("3a", "3a", ""), looksAgain(0)},
		"so does an unannounced one":             {look("3a", "3a", ""), looksAgain(0)},
		"so does new content of the same number": {loaded("2"), look("2b", "2b", ""), looksAgain(grace), after(grace), look("2b", "2b", ""), looksAgain(0)},
		"a notice without a version is one look": {loaded(""), look("2a", "2a", ""), looksAgain(0)},

		"an announced version is waited for": {loaded("3"), look("2a", "2a", ""), after(2 * grace), look("2a", "2a", ""), looksAgain(passingWait), look("3a", "3a", ""), looksAgain(0)},
		"but not for ever":                   {loaded("3"), after(patience - second), look("2a", "2a", ""), looksAgain(second), after(second), look("2a", "2a", ""), looksAgain(0)},
		"a higher version ends the wait":     {loaded("3"), look("4a", "4a", ""), looksAgain(0)},
		"a late notice does not lower it":    {loaded("4"), loaded("3"), look("3a", "3a", ""), looksAgain(passingWait)},
		"an old notice starts no wait":       {loaded("1"), after(grace), look("2a", "2a", ""), looksAgain(0)},

		"so is new content of the same number":   {loaded("2"), look("2a", "2a", ""), after(2 * grace), look("2a", "2a", ""), looksAgain(passingWait), look("2b", "2b", ""), looksAgain(0)},
		"though not for ever either":             {loaded("2"), after(patience), look("2a", "2a", ""), looksAgain(0)},
		"a redeployment is waited for too":       {removed("2"), loaded("2"), look("", "2a", Missing), after(2 * grace), look("", "2a", Missing), look("2b", "2b", "")},
		"or else the removal applies in the end": {removed("2"), loaded("2"), look("", "2a", Missing), after(patience), look("", "", "")},
		"a removal ends that wait":               {loaded("2"), removed("2"), look("", "2a", Missing), after(grace), look("", "", "")},
		"replicas that disagree change nothing":  {loaded("2"), look("2b", "2b", ""), look("2a", "2b", Regressed), look("2b", "2b", ""), after(grace), look("2a", "2b", Regressed)},
		"but an announced way back is taken":     {loaded("2"), look("2b", "2b", ""), loaded("2"), look("2a", "2a", "")},

		"an announced removal waits out the grace": {removed("2"), look("", "2a", Missing), after(grace - second), look("", "2a", Missing), looksAgain(second), after(second), look("", "", ""), looksAgain(0)},
		"the grace starts when it is seen missing": {removed("2"), after(grace), look("", "2a", Missing), after(grace), look("", "", "")},
		"or at the notice, if that comes later":    {look("", "2a", Missing), after(time.Hour), removed(""), look("", "2a", Missing), after(grace), look("", "", "")},
		"an engine that vouches needs no notice":   {look("", "2a", Missing, deliberate), after(grace), look("", "", "", deliberate)},
		"a notice alone removes nothing":           {removed("2"), look("2a", "2a", ""), after(grace), look("2a", "2a", ""), looksAgain(0)},
		"nor does it excuse a later absence":       {removed("2"), after(grace), look("2a", "2a", ""), look("", "2a", Missing), after(time.Hour), look("", "2a", Missing)},
		"an edit by undeploying strips nothing":    {removed("2"), look("", "2a", Missing), after(second), loaded("2"), look("2b", "2b", ""), look("", "2b", Missing), after(time.Hour), look("", "2b", Missing)},

		"an unannounced absence is held":       {look("", "2a", Missing), after(24 * time.Hour), look("", "2a", Missing), looksAgain(lastingWait)},
		"until it is confirmed":                {look("", "2a", Missing), confirmed, look("", "", "")},
		"a confirmation lapses on its return":  {look("", "2a", Missing), confirmed, look("2a", "2a", ""), look("", "2a", Missing), after(time.Hour), look("", "2a", Missing)},
		"what nobody holds is not protected":   {look("", "", "", unheld)},
		"an older version's removal is no cue": {removed("1"), look("", "2a", Missing), after(time.Hour), look("", "2a", Missing)},

		"a lower version waits out the grace":   {look("1a", "2a", Regressed), after(grace - second), look("1a", "2a", Regressed), after(second), look("1a", "1a", "")},
		"a lagging engine takes nothing back":   {look("1a", "2a", Regressed), after(grace), look("2a", "2a", ""), look("1a", "2a", Regressed)},
		"the survivor of a removal is at once":  {removed("2"), look("1a", "1a", "")},
		"unless a newer version is on its way":  {removed("2"), loaded("3"), look("1a", "2a", Regressed), after(grace), look("1a", "2a", Regressed), look("3a", "3a", "")},
		"a policy without config is never used": {removed("2"), look("", "2a", Unusable, unusable), after(time.Hour), look("", "2a", Unusable, unusable), look("3a", "3a", "")},

		"an update's notices in order":       {removed("2"), loaded("3"), look("", "2a", Missing), after(grace), look("", "2a", Missing), look("3a", "3a", "")},
		"an update's notices reversed":       {loaded("3"), removed("2"), look("", "2a", Missing), after(grace), look("", "2a", Missing), look("3a", "3a", "")},
		"a removal that overtakes its load":  {removed("3"), loaded("3"), look("", "2a", Missing), after(grace), look("", "", "")},
		"a late removal hides no newer one":  {removed("2"), removed("1"), look("", "2a", Missing), after(grace), look("", "", "")},
		"an earlier answer voids no removal": {removed("2"), after(grace), look("2a", "2a", "", overtaken), look("", "2a", Missing), after(grace), look("", "", "")},
	} {
		t.Run(name, func(t *testing.T) {
			trial := &trial{T: t, mirror: mirror{digest: "2a", version: "2"}, now: 1e12}
			for _, happen := range events {
				trial.clock++
				happen(trial)
			}
		})
	}
}
