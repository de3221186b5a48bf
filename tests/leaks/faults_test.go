package leaks_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/loopwright/loopwright/tests/testbed/ec2test"
)

// tally counts what happened, by name.
type tally struct {
	mutex  sync.Mutex
	counts map[string]int
}

func (t *tally) add(name string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.counts[name]++
}

func (t *tally) read() map[string]int {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return maps.Clone(t.counts)
}

// deck deals its cards in a seeded order, and all before any comes again. So no seed leaves a fault out.
type deck[Card any] struct {
	cards []Card
	dealt int
}

func (d *deck[Card]) deal(random *rand.Rand) Card {
	if d.dealt%len(d.cards) == 0 {
		random.Shuffle(len(d.cards), func(i, j int) { d.cards[i], d.cards[j] = d.cards[j], d.cards[i] })
	}
	d.dealt++
	return d.cards[(d.dealt-1)%len(d.cards)]
}

type fault struct {
	name string
	ec2test.Fault
}

// weather decides what goes wrong with each call to the clouds.
type weather struct {
	mutex  sync.Mutex
	random *rand.Rand
	decks  map[string]*deck[fault]
	tally  *tally
	// refusing holds the client tokens of launches that were outrun.
	refusing map[string]bool
}

// outrun has the release begin while there is nothing to see yet.
const outrun = "launch: lands late, and its retry is refused"

func newWeather(random *rand.Rand, counts *tally) *weather {
	type f = ec2test.Fault
	const stillborn = "Server.InternalError: Internal error on launch"
	among := func(calls int, faults ...fault) *deck[fault] {
		return &deck[fault]{cards: append(faults, make([]fault, calls-len(faults))...)}
	}
	throttled := fault{"throttled", f{Code: "RequestLimitExceeded"}}
	lookUps := among(100, throttled, throttled, fault{"look-up: reply lost", f{LoseReply: true}})
	deletes := among(12, fault{"delete: fails", f{Code: "InternalError"}}, fault{"delete: reply lost", f{LoseReply: true}})
	return &weather{random: random, tally: counts, refusing: map[string]bool{}, decks: map[string]*deck[fault]{
		"RunInstances": among(36, throttled,
			fault{"launch: reply lost", f{LoseReply: true}},
			fault{"launch: reply lost, seen late", f{LoseReply: true, Hide: delay}},
			fault{"launch: reply lost, seen late, stillborn", f{LoseReply: true, Hide: delay, Stillborn: stillborn}},
			fault{"launch: made, but answered with an error", f{ReplyCode: "InternalError"}},
			fault{"launch: lands late", f{Late: delay}},
			fault{outrun, f{Late: 2 * delay}},
			fault{"launch: seen late", f{Hide: delay}},
			fault{"launch: no capacity", f{Code: "InsufficientInstanceCapacity"}},
			fault{"launch: over quota", f{Code: "VcpuLimitExceeded"}},
			fault{"launch: stillborn", f{Stillborn: stillborn}}),
		"AllocateAddress": among(20,
			fault{"address: reply lost", f{LoseReply: true}},
			fault{"address: lands late", f{Late: delay}},
			fault{"address: seen late", f{Hide: delay}},
			fault{"address: over quota", f{Code: "AddressLimitExceeded"}}),
		"TerminateInstances": among(20, throttled,
			fault{"terminate: fails", f{Code: "InternalError"}},
			fault{"terminate: forbidden", f{Code: "UnauthorizedOperation"}},
			fault{"terminate: reply lost", f{LoseReply: true}},
			fault{"terminate: lingers", f{Linger: delay}}),
		"ReleaseAddress": deletes, "DisassociateAddress": deletes, "DeleteVolume": deletes, "DeleteNetworkInterface": deletes,
		"DescribeInstances": lookUps, "DescribeAddresses": lookUps, "DescribeVolumes": lookUps, "DescribeNetworkInterfaces": lookUps,
	}}
}

func (w *weather) decide(call ec2test.Call) ec2test.Fault {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	faults, token := w.decks[call.Action], call.Form.Get("ClientToken")
	switch {
	case faults == nil:
		return ec2test.Fault{}
	case w.refusing[token]:
		return ec2test.Fault{Code: "InsufficientInstanceCapacity"}
	}
	next := faults.deal(w.random)
	if next.name == outrun {
		w.refusing[token] = true
	}
	if next.name != "" {
		w.tally.add(next.name)
	}
	return next.Fault
}

// names lists the faults that there are.
func (w *weather) names() (names []string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, faults := range w.decks {
		for _, f := range faults.cards {
			if f.name != "" && !slices.Contains(names, f.name) {
				names = append(names, f.name)
			}
		}
	}
	return names
}
