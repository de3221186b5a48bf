package delivery

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/policy"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of the simulation")
	seeds     = flag.Uint64("seeds", 40, "how many seeds to simulate")
)

func TestAnyInterleavingConverges(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			// Even seeds drop no notice, and so must converge with no catch-up and no operator.
			s := &simulation{
				books: openBooks(t), random: rand.New(rand.NewPCG(seed, 0)), lossy: seed%2 == 1, faulty: true,
				versions: map[string]int{}, failures: map[string]int{}, components: map[string]*simulated{}, unannounced: map[string]bool{},
			}
			// Short runs matter, since a later change covers up a lost one.
			for range 40 + s.random.IntN(300) {
				s.step()
			}
			s.end()
		})
	}
}

// simulation cuts installs, notices and batches into moves, and makes them in any order.
type simulation struct {
	*books
	random        *rand.Rand
	lossy, faulty bool
	serial        int
	versions      map[string]int
	// failures counts the failed scripts of each component.
	failures    map[string]int
	components  map[string]*simulated
	unannounced map[string]bool
	moves       []move
	running     []int64
	// late holds the writes that have been given up, and yet land before the clock next moves.
	late  []func()
	trace []string
}

type move struct {
	batch int64
	make  func()
}

type simulated struct {
	Subscription
	keys    Holding
	written time.Time
	// replicas is what each one knows. It is nil until they start.
	replicas map[string]Holding
}

func (s *simulation) note(format string, args ...any) {
	s.trace = append(s.trace, s.time.Format("04:05.0 ")+fmt.Sprintf(format, args...))
}

func (s *simulation) later(batch int64, do func()) { s.moves = append(s.moves, move{batch, do}) }
func (s *simulation) fails() bool                  { return s.faulty && s.random.IntN(8) == 0 }
func (s *simulation) anyID() string                { return fmt.Sprint("p", s.random.IntN(3)) }
func (s *simulation) anyGroup() string             { return []string{"red", "blue"}[s.random.IntN(2)] }

func (s *simulation) step() {
	s.serial++
	switch roll := s.random.IntN(100); {
	case roll < 6:
		s.change(s.anyID())
	case roll < 8:
		s.withdraw(s.anyID())
	case roll < 12:
		s.install(fmt.Sprint("c", s.serial))
	case roll < 13 && len(s.components) > 0:
		name := slices.Sorted(maps.Keys(s.components))[s.random.IntN(len(s.components))]
		s.note("uninstall %s", name)
		s.uninstall(name)
		delete(s.components, name)
	case roll < 15 && len(s.running) > 0:
		s.lose(s.running[s.random.IntN(len(s.running))])
	case roll < 20:
		s.tick([]time.Duration{time.Second, 2 * time.Second, usual.Grace}[s.random.IntN(3)])
	case roll < 40:
		s.claim()
	default:
		s.move()
	}
}

func (s *simulation) tick(d time.Duration) {
	for _, land := range s.late {
		land()
	}
	s.late = nil
	s.pass(d)
}

func (s *simulation) move() {
	if len(s.moves) > 0 {
		i := s.random.IntN(len(s.moves))
		next := s.moves[i]
		s.moves = slices.Delete(s.moves, i, i+1)
		next.make()
	}
}

// change may keep the version, and may bring back content that the policy had before.
func (s *simulation) change(id string) {
	former, existed := s.engine[id]
	s.versions[id] = max(1, s.versions[id]+s.random.IntN(2))
	group, priority := s.anyGroup(), 10*s.random.IntN(2)+int(id[1]-'0')
	p := edition(id, s.versions[id], group, priority, "")
	s.note("engine has %s v%s %s priority %d: %.4s", id, p.Version(), group, priority, p.Digest())
	s.engine[id] = p
	if existed && former.Version() != p.Version() {
		s.send(policy.Notice{ID: id, Version: former.Version(), Removed: true})
	}
	s.send(policy.Notice{ID: id, Version: p.Version()})
}

func (s *simulation) withdraw(id string) {
	if _, exists := s.engine[id]; exists {
		s.note("engine drops %s", id)
		delete(s.engine, id)
		s.send(policy.Notice{ID: id, Version: strconv.Itoa(s.versions[id]), Removed: true})
	}
}

func (s *simulation) send(n policy.Notice) {
	if s.lossy && s.random.IntN(4) == 0 {
		s.unannounced[n.ID] = s.unannounced[n.ID] || n.Removed
		return
	}
	s.later(0, func() {
		s.note("hear %+v", n)
		require.NoError(s.t, s.Hear(s.t.Context(), n))
	})
}

func (s *simulation) install(name string) {
	var named []string
	var filters []policy.Filter
	kind := s.random.IntN(4)
	if kind < 3 {
		named = append(named, s.anyID())
	}
	if kind > 1 {
		filters = append(filters, inGroup(s.anyGroup(), s.random.IntN(2) == 0))
	}
	c := &simulated{Subscription: s.fetch(name, named, filters...), keys: Holding{}, written: s.time}
	c.Script = "/reload"
	for id, body := range c.Published {
		c.keys[id] = policy.Policy{ID: id, Body: body}.Digest()
	}
	s.note("%s fetches %v %+v: %.4v", name, named, filters, c.keys)
	s.later(0, func() {
		s.note("%s subscribes", name)
		s.subscribe(c.Subscription)
		s.components[name] = c
		s.later(0, func() {
			s.note("%s starts with %.4v", name, c.keys)
			c.replicas = map[string]Holding{"a": c.keys, "b": c.keys}
			s.start(name)
		})
	})
}

// end lets all that is under way finish, with no further fault.
func (s *simulation) end() {
	s.faulty = false
	s.settle()
	if s.lossy {
		s.note("catch up")
		require.NoError(s.t, s.CatchUp(s.t.Context()))
		s.settle()
		for _, id := range slices.Sorted(maps.Keys(s.unannounced)) {
			if err := s.ConfirmRemoval(s.t.Context(), id); !errors.Is(err, ErrNotMissing) {
				require.NoError(s.t, err)
				require.True(s.t, s.unannounced[id], "the removal of %s was announced, but held\n%s", id, strings.Join(s.trace, "\n"))
			}
		}
		s.settle()
	}
	story := strings.Join(s.trace, "\n")
	for _, name := range slices.Sorted(maps.Keys(s.components)) {
		c, wanted := s.components[name], Holding{}
		ids := slices.Clone(c.Named)
		for _, selection := range c.Filters {
			ids = append(ids, s.matching(selection.Filter)...)
		}
		for _, id := range ids {
			if p, exists := s.engine[id]; exists {
				wanted[id] = p.Digest()
			}
		}
		require.Equal(s.t, wanted, c.keys, "the keys of %s\n%s", name, story)
		require.Equal(s.t, wanted, s.heldBy(name), "the books on %s\n%s", name, story)
		require.Equal(s.t, map[string]Holding{"a": wanted, "b": wanted}, c.replicas, "the replicas of %s\n%s", name, story)
	}
	require.Empty(s.t, s.column(`SELECT kind || ' ' || subject FROM policy_work`), story)
}

// settle outlasts the longest wait for an announced version.
func (s *simulation) settle() {
	for wait := time.Second; wait < time.Hour; wait *= 4 {
		for s.claim(); len(s.moves) > 0; s.claim() {
			for len(s.moves) > 0 {
				s.move()
			}
			require.Less(s.t, len(s.trace), 5000, "the work never ends")
		}
		s.tick(wait)
	}
	for s.claim(); len(s.moves) > 0; s.claim() {
		s.move()
	}
}
