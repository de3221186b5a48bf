package lastknown

import (
	"container/list"
	"slices"
	"sync"
	"time"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/kv/internal/layout"
)

type kind int

const (
	keysOf    kind = iota // a component
	addressOf             // a service
	serviceOf             // an owner
)

type subject struct {
	kind kind
	name string
}

// fact is what was true of a subject at asOf or a little later.
type fact struct {
	subject
	snapshot kv.Snapshot
	text     string
	asOf     time.Time
	// version, unless 0, is one that the store had before the snapshot was read.
	version uint64
	// amended is when a write was last worked into the snapshot.
	amended time.Time
}

func (f fact) bytes() int {
	const perFact, perEntry = 320, 64
	size := perFact + len(f.name) + len(f.text) + len(f.snapshot.Config) + len(f.snapshot.Event)
	for _, entry := range slices.Concat(f.snapshot.Policies, f.snapshot.Extras) {
		size += perEntry + len(entry.Key) + len(entry.Value)
	}
	return size
}

// memory holds facts up to a total size, and forgets the least recently used.
type memory struct {
	mu     sync.Mutex
	room   int
	limit  int
	recent list.List
	facts  map[subject]*list.Element
}

func newMemory(limit int) *memory {
	return &memory{room: limit, limit: limit, facts: map[subject]*list.Element{}}
}

func (m *memory) get(about subject) (fact, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	element, known := m.facts[about]
	if !known {
		return fact{}, false
	}
	m.recent.MoveToFront(element)
	return element.Value.(fact), true
}

// put keeps the later of two facts, so that a slow read cannot bring back what was removed.
func (m *memory) put(f fact) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if element, known := m.facts[f.subject]; known {
		if held := element.Value.(fact); held.asOf.After(f.asOf) || held.amended.After(f.asOf) {
			return
		}
		m.forget(element)
	}
	m.keep(f)
}

// amend works an update that was just written into what is known of its component, and reports whether it could.
func (m *memory) amend(update kv.PolicyUpdate) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	element, known := m.facts[subject{keysOf, update.Name}]
	if !known {
		return false
	}
	last := element.Value.(fact)
	snapshot, err := layout.Updated(last.snapshot, update)
	if err != nil || last.snapshot.Config == nil {
		return false
	}
	m.forget(element)
	m.keep(fact{subject: last.subject, snapshot: snapshot, asOf: last.asOf, amended: time.Now()})
	return true
}

func (m *memory) keep(f fact) {
	size := f.bytes()
	if size > m.limit {
		return
	}
	for size > m.room {
		m.forget(m.recent.Back())
	}
	m.facts[f.subject] = m.recent.PushFront(f)
	m.room -= size
}

func (m *memory) forget(element *list.Element) {
	f := m.recent.Remove(element).(fact)
	delete(m.facts, f.subject)
	m.room += f.bytes()
}
