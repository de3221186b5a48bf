package document

import (
	"iter"
	"slices"
)

// indexFrom is the size at which a Table gets an index. Most have one or two
// entries, for which a Go map would cost far more than it saves.
const indexFrom = 16

// Table is a map that keeps its names in the order they were first set, so that
// results and problems come in the order of the source. The zero Table is empty.
type Table[T any] struct {
	names   []string
	entries []T
	index   map[string]int
}

func (t Table[T]) find(name string) (int, bool) {
	if t.index != nil {
		i, ok := t.index[name]
		return i, ok
	}
	i := slices.Index(t.names, name)
	return i, i >= 0
}

// Get returns the entry under name, or the zero T.
func (t Table[T]) Get(name string) (entry T) {
	if i, ok := t.find(name); ok {
		return t.entries[i]
	}
	return entry
}

// Len returns the number of entries.
func (t Table[T]) Len() int { return len(t.names) }

// Names yields the names in order.
func (t Table[T]) Names() iter.Seq[string] { return slices.Values(t.names) }

// All yields the entries in order.
func (t Table[T]) All() iter.Seq2[string, T] {
	return func(yield func(string, T) bool) {
		for i, name := range t.names {
			if !yield(name, t.entries[i]) {
				return
			}
		}
	}
}

// Set adds an entry, or replaces one in its place.
func (t *Table[T]) Set(name string, entry T) {
	if i, ok := t.find(name); ok {
		t.entries[i] = entry
		return
	}
	t.names, t.entries = append(t.names, name), append(t.entries, entry)
	if len(t.names) == indexFrom {
		t.index = map[string]int{}
	}
	for i := len(t.index); t.index != nil && i < len(t.names); i++ {
		t.index[t.names[i]] = i
	}
}
