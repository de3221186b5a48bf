package convergence_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/internal/delivery"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed; it fixes what happens and in which order, but not how the servers' work interleaves")
	seeds     = flag.Uint64("seeds", 3, "how many seeds to try")
)

func TestEveryComponentEndsWithWhatTheEngineHas(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			// Even seeds drop nothing, and so must converge with no catch-up and no operator.
			s := &story{world: newWorld(t), random: rand.New(rand.NewPCG(seed, 0)), lossy: seed%2 == 1, last: map[string]revision{}, unannounced: map[string]bool{}}
			for range 150 {
				s.step()
				time.Sleep(time.Duration(s.random.IntN(60)) * time.Millisecond) // only spreads the steps over the servers' work
			}
			s.end()
		})
	}
}

// story is a random run of events.
type story struct {
	*world
	random *rand.Rand
	lossy  bool
	serial int
	// last has the latest revision of each policy, even of one that is removed.
	last map[string]revision
	// underWay holds the notices that have been sent and not yet heard.
	underWay []policy.Notice
	dropped  bool
	// unannounced has the policies of which a removal notice was dropped.
	unannounced map[string]bool
}

const policyCount = 6

func (s *story) anyPolicy() (id string, number int) {
	number = s.random.IntN(policyCount)
	return fmt.Sprint("policy_", number), number
}

func (s *story) anyGroup() string { return []string{"red", "blue"}[s.random.IntN(2)] }

func (s *story) step() {
	s.serial++
	switch roll := s.random.IntN(100); {
	case roll < 30:
		s.change()
	case roll < 40:
		id, _ := s.anyPolicy()
		if r, exists := s.engine.get(id); exists {
			s.engine.remove(id)
			s.send(r.notice(true))
		}
	case roll < 80:
		s.deliverOne()
	case roll < 91:
		s.install(fmt.Sprint("deployment_", s.serial), s.anyWish(), s.anyWish())
	case roll < 97:
		if ids := slices.Sorted(maps.Keys(s.deployed)); len(ids) > 1 {
			s.uninstall(ids[s.random.IntN(len(ids))])
		}
	default:
		s.servers[s.random.IntN(len(s.servers))].restartWorkers()
	}
}

func (s *story) change() {
	id, number := s.anyPolicy()
	former, existed := s.engine.get(id)
	// CLAMP resubmits changed content under the same version.
	r := revision{id: id, group: s.anyGroup(), version: max(1, s.last[id].version+s.random.IntN(2)), serial: s.serial}
	r.priority = s.random.IntN(3)*policyCount + number // never a tie
	s.last[id] = r
	s.engine.set(id, r)
	if existed && former.version != r.version {
		s.send(former.notice(true))
	}
	s.send(r.notice(false))
}

func (s *story) anyWish() wish {
	w := wish{script: s.random.IntN(4) > 0, replicas: 1 + s.random.IntN(2)}
	for range s.random.IntN(3) {
		id, _ := s.anyPolicy()
		w.named = append(w.named, id)
	}
	if len(w.named) == 0 || s.random.IntN(3) == 0 {
		w.group, w.unique = s.anyGroup(), s.random.IntN(2) == 0
	}
	return w
}

func (s *story) send(n policy.Notice) {
	if s.lossy && s.random.IntN(4) == 0 {
		s.dropped = true
		s.unannounced[n.ID] = s.unannounced[n.ID] || n.Removed
		return
	}
	s.underWay = append(s.underWay, n)
}

func (s *story) deliverOne() {
	if len(s.underWay) > 0 {
		i := s.random.IntN(len(s.underWay))
		s.announce(s.underWay[i])
		s.underWay = slices.Delete(s.underWay, i, i+1)
	}
}

func (s *story) end() {
	for len(s.underWay) > 0 {
		s.deliverOne()
	}
	s.awaitOperations()
	inbox := s.servers[0].inbox
	if s.dropped {
		require.NoError(s.t, inbox.CatchUp(s.t.Context()))
	}
	s.await(func() error {
		for id, dropped := range s.unannounced {
			if _, exists := s.engine.get(id); dropped && !exists {
				if err := inbox.ConfirmRemoval(s.t.Context(), id); !errors.Is(err, delivery.ErrNotMissing) {
					require.NoError(s.t, err)
					delete(s.unannounced, id)
				}
			}
		}
		return s.converged()
	})
}

func TestTwoServersApplyAChangeOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r := revision{id: "threshold", group: "red", version: 1}
	w.engine.set(r.id, r)
	w.install("loop", wish{named: []string{r.id}, script: true, replicas: 3}, wish{group: r.group, script: true, replicas: 2, instances: 2})
	w.awaitRest()
	before := w.updates.all()

	r.version++
	w.engine.set(r.id, r)
	w.announce(r.notice(false))
	w.awaitRest()

	require.NoError(t, w.converged())
	after, replicas := w.updates.all(), w.cluster.replicas.all()
	require.Len(t, after, 3)
	for name, count := range after {
		assert.Equal(t, 1, count-before[name], "writes to %s", name)
	}
	require.Len(t, replicas, 7)
	for id, r := range replicas {
		assert.Equal(t, 1, r.calls, "scripts in %s", id)
	}
}

func TestAnUnannouncedRemovalIsHeldUntilConfirmed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r := revision{id: "threshold", group: "red", version: 1}
	w.engine.set(r.id, r)
	w.install("loop", wish{named: []string{r.id}, script: true}, wish{group: r.group, script: true})
	w.awaitRest()

	before := w.engine.all()
	w.engine.remove(r.id)
	require.NoError(t, w.servers[0].inbox.CatchUp(t.Context()))
	w.await(func() error {
		return w.none(`SELECT policy_id FROM policy_mirror WHERE doubt <> $1 OR looked_at < doubted_since + $2`, delivery.Missing, 3*grace.Milliseconds())
	})
	require.NoError(t, w.holds(before))

	require.NoError(t, w.servers[1].inbox.ConfirmRemoval(t.Context(), r.id))
	w.await(w.converged)
}
