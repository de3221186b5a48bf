package kv

import (
	"context"
	"fmt"
	"time"
)

// Store is a whole key-value store.
type Store interface {
	Writer
	PolicyWriter
	Keeper
	Reader
	Catalog
}

// Reader is what config binding needs of a store.
type Reader interface {
	// Read returns the keys under a name as they were at one instant. If only is
	// given, it leaves out the policies and every extra key not listed. A name
	// that no component can have, such as one with a colon, has no keys.
	Read(ctx context.Context, name string, only ...string) (Snapshot, error)

	// Locate returns the host:port of a service in the store's catalog, or "" if
	// it is not registered.
	Locate(ctx context.Context, service string) (string, error)

	// Watch returns a channel that is signalled, until ctx ends, whenever the keys
	// under a name may have changed, by anyone's hand. A Read that follows the call
	// misses nothing. Watching is cheap, also for thousands of names.
	Watch(ctx context.Context, name string) <-chan struct{}

	// WatchCatalog is Watch for whatever Locate returns.
	WatchCatalog(ctx context.Context) <-chan struct{}

	// Ping returns nil if the store can be read.
	Ping(ctx context.Context) error
}

// StaleError comes together with a usable result, from a Reader that remembers:
// the store did not answer, and the result is what it held at AsOf.
type StaleError struct {
	AsOf  time.Time
	Cause error
}

func (e *StaleError) Error() string {
	return fmt.Sprintf("last read at %s: %v", e.AsOf.Format(time.RFC3339), e.Cause)
}

func (e *StaleError) Unwrap() error { return e.Cause }

// Snapshot is the keys under one name. Values are as stored, so they need not
// be JSON. A key with an empty value counts as absent.
type Snapshot struct {
	// Config is nil if there is no configuration key.
	Config []byte
	// Mark is the MarkOf its owner if Config is as Publish wrote it, and 0 if it
	// was put there or edited by other means.
	Mark uint64
	// Event and Policies are empty while Config is nil. Policies are in key order.
	Event    []byte
	Policies []Entry
	// Extras are the keys outside the policies folder, in key order.
	Extras []Entry
}

// Entry is one key under a name.
type Entry struct {
	// Key is what follows "<name>:".
	Key   string
	Value []byte
}
