package document

import (
	"iter"
	"slices"
)

// Table is a map that keeps its names in the order they were first set, so that
// results and problems come in the order of the source. The zero Table is empty.
type Table[T any] struct {
	names   []string
	entries map[string]T
}

// Get returns the entry under name, or the zero T.
func (t Table[T]) Get(name string) T { return t.entries[name] }

// Len returns the number of entries.
func (t Table[T]) Len() int { return len(t.names) }

// Names yields the names in order.
func (t Table[T]) Names() iter.Seq[string] { return slices.Values(t.names) }

// All yields the entries in order.
func (t Table[T]) All() iter.Seq2[string, T] {
	return func(yield func(string, T) bool) {
		for _, name := range t.names {
			if !yield(name, t.entries[name]) {
				return
			}
		}
	}
}

// Set adds an entry, or replaces one in its place.
func (t *Table[T]) Set(name string, entry T) {
	if t.entries == nil {
		t.entries = map[string]T{}
	}
	if _, ok := t.entries[name]; !ok {
		t.names = append(t.names, name)
	}
	t.entries[name] = entry
}
