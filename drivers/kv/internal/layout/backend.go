// Package layout keeps components' keys in the DCAE layout, on any store that
// offers check-and-set transactions.
package layout

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/loopwright/loopwright/internal/clock"
)

// ErrConflict means that a key was not at the expected version, and so nothing was applied.
var ErrConflict = errors.New("the keys were changed by another writer")

// ErrTooLarge means that a value is over the store's limit, and so nothing was applied.
var ErrTooLarge = errors.New("a value is too large")

// Backend is a store of plain keys.
type Backend interface {
	// Read returns, from one instant and in any order, the key name and the keys
	// that start with one of the prefixes. Each prefix starts with name and a colon.
	Read(ctx context.Context, name string, prefixes []string) ([]Record, error)

	// Names returns, in any order and perhaps more than once, what stands before
	// the first colon of each key. It may leave out keys that have no flags.
	Names(ctx context.Context) ([]string, error)

	// Fits reports whether ops are small enough for one transaction.
	Fits(ops []Op) bool

	// Apply does all of ops or none, and returns the versions of the keys that it
	// wrote. The ops must fit, except that a lone Fill or Replace need not.
	Apply(ctx context.Context, ops []Op) (map[string]uint64, error)
}

// Record is a stored key.
type Record struct {
	Key   string
	Value []byte
	Flags uint64
	// Version is never 0, and a key that changed never has an earlier one again.
	Version uint64
}

// Verb is what an Op does.
type Verb int

const (
	// Check requires the key to be at Version, or to be absent if that is 0.
	Check Verb = iota
	// Set writes the key.
	Set
	// Fill writes a key that was created at Version and has not changed since.
	Fill
	// Replace writes a key that is at Version, or absent if that is 0. Its new version need not be returned.
	Replace
	// Delete deletes the key, which must be at Version or absent.
	Delete
	// DeleteTree deletes every key that starts with Key.
	DeleteTree
)

// Op is one step of a transaction.
type Op struct {
	Verb Verb
	Record
}

func check(key string, version uint64) Op {
	return Op{Check, Record{Key: key, Version: version}}
}

func deleteTree(prefix string) Op {
	return Op{DeleteTree, Record{Key: prefix}}
}

func deleteUnchanged(r Record) Op {
	return Op{Delete, Record{Key: r.Key, Version: r.Version}}
}

// Keys publishes, updates, reads and removes components on a Backend.
type Keys struct {
	backend Backend
}

// New returns the layout on backend.
func New(backend Backend) Keys { return Keys{backend: backend} }

// batch returns how many of ops, and at least one, fit in a transaction after lead.
func (k Keys) batch(lead, ops []Op) int {
	transaction := append([]Op{}, lead...)
	for i, op := range ops {
		if transaction = append(transaction, op); !k.backend.Fits(transaction) {
			return max(i, 1)
		}
	}
	return len(ops)
}

// untilSettled repeats attempt while it conflicts. The pauses are random, so
// that two writers do not keep undoing each other's work.
func untilSettled(ctx context.Context, attempt func() error) error {
	const firstPause, lastPause = 10 * time.Millisecond, 2 * time.Second
	for pause := firstPause; ; pause *= 2 {
		err := attempt()
		if !errors.Is(err, ErrConflict) || pause > lastPause {
			return err
		}
		if ended := clock.Sleep(ctx, rand.N(pause)); ended != nil {
			return fmt.Errorf("%w: %w", err, ended)
		}
	}
}
