package samplemux

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	firstVNI = 100
	lastVNI  = 1<<24 - 1
	// keyLife is how long the key of a deleted tunnel keeps a late repeat from making it again.
	keyLife = time.Hour
)

var (
	errFull      = errors.New("the multiplexer is full: delete a tunnel first")
	errKeyReused = errors.New("this Idempotency-Key was sent with another customer: use a new key for each tunnel")
	errDeleted   = errors.New("the tunnel that this Idempotency-Key made has been deleted")
)

// tunnel is one customer's VXLAN segment.
type tunnel struct {
	VNI      int    `json:"vni"`
	Customer string `json:"customer"`
	State    string `json:"state"`
	// Endpoint is the UDP address that takes its frames, and Frames counts them.
	Endpoint string `json:"endpoint"`
	Frames   int    `json:"frames"`

	activeAt, deletedAt time.Time
}

func (t *tunnel) active() bool { return !time.Now().Before(t.activeAt) }

func (t *tunnel) snapshot() tunnel {
	now := *t
	if now.State = "provisioning"; t.active() {
		now.State = "active"
	}
	return now
}

// table holds the tunnels, in memory.
type table struct {
	capacity int
	endpoint string
	setUp    time.Duration

	mu    sync.Mutex
	made  int
	byVNI map[int]*tunnel
	byKey map[string]*tunnel
}

func newTable(capacity int, endpoint string, setUp time.Duration) *table {
	return &table{capacity: capacity, endpoint: endpoint, setUp: setUp, byVNI: map[int]*tunnel{}, byKey: map[string]*tunnel{}}
}

// create never uses a VNI twice, so a repeated delete cannot hit another customer's tunnel.
func (ts *table) create(key, customer string) (tunnel, error) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	maps.DeleteFunc(ts.byKey, func(_ string, t *tunnel) bool { return !t.deletedAt.IsZero() && time.Since(t.deletedAt) > keyLife })
	switch earlier, repeated := ts.byKey[key]; {
	case repeated && earlier.Customer != customer:
		return tunnel{}, errKeyReused
	case repeated && !earlier.deletedAt.IsZero():
		return tunnel{}, errDeleted
	case repeated:
		return earlier.snapshot(), nil
	case len(ts.byVNI) >= ts.capacity || firstVNI+ts.made > lastVNI:
		return tunnel{}, errFull
	}
	t := &tunnel{VNI: firstVNI + ts.made, Customer: customer, Endpoint: ts.endpoint, activeAt: time.Now().Add(ts.setUp)}
	ts.made++
	if ts.byVNI[t.VNI] = t; key != "" {
		ts.byKey[key] = t
	}
	return t.snapshot(), nil
}

func (ts *table) get(vni int) (tunnel, bool) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if t, found := ts.byVNI[vni]; found {
		return t.snapshot(), true
	}
	return tunnel{}, false
}

func (ts *table) list() []tunnel {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	all := make([]tunnel, 0, len(ts.byVNI))
	for _, t := range ts.byVNI {
		all = append(all, t.snapshot())
	}
	slices.SortFunc(all, func(a, b tunnel) int { return cmp.Compare(a.VNI, b.VNI) })
	return all
}

func (ts *table) remove(vni int) bool {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	t, found := ts.byVNI[vni]
	if found {
		t.deletedAt = time.Now()
		delete(ts.byVNI, vni)
	}
	return found
}

// carry counts a frame, if its tunnel is active.
func (ts *table) carry(vni int) bool {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	t, found := ts.byVNI[vni]
	if !found || !t.active() {
		return false
	}
	t.Frames++
	return true
}
