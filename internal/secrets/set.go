package secrets

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync"
)

// Mask stands for a secret wherever one is shown.
const Mask = "********"

const (
	// A secret shorter than this counts only as a word of its own, since it is part of too many others.
	minAnywhereBytes = 6
	// One shorter than this is not masked within a message: that would garble it, and give the secret away.
	minMaskedBytes = 4

	// ellipsis is where text.OneLine has cut a reply short, perhaps within a secret.
	ellipsis    = "…"
	maxCutBytes = 4 << 10
)

// Set is the secrets that some piece of work has touched. The zero Set is empty.
type Set struct {
	mutex sync.Mutex
	added map[string]bool
	forms []string
}

// Add notes a secret.
func (s *Set) Add(secret string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if secret == "" || s.added[secret] {
		return
	}
	if s.added == nil {
		s.added = map[string]bool{}
	}
	s.added[secret] = true
	s.forms = append(s.forms, slices.Compact(slices.Sorted(slices.Values(formsOf(secret))))...)
}

// known needs no copy, since forms are only appended.
func (s *Set) known() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.forms
}

// Empty reports whether no secret was noted.
func (s *Set) Empty() bool { return len(s.known()) == 0 }

// In reports whether text holds any of the secrets.
func (s *Set) In(text string) bool {
	return slices.ContainsFunc(s.known(), func(form string) bool { return count(text, form) > 0 })
}

// reachBeyondStrings reports whether a JSON document has a secret anywhere but inside one string.
func (s *Set) reachBeyondStrings(document string) bool {
	literals := jsonString.FindAllString(document, -1)
	return slices.ContainsFunc(s.known(), func(form string) bool {
		outside := count(document, form)
		for i := 0; outside > 0 && i < len(literals); i++ {
			outside -= count(literals[i], form)
		}
		return outside > 0
	})
}

type span struct{ start, end int }

// Masked returns text with Mask in the place of each secret. Secrets that overlap share one.
func (s *Set) Masked(text string) string {
	var hidden []span
	for _, form := range s.known() {
		if len(form) >= minMaskedBytes || form == text {
			hidden = slices.AppendSeq(slices.AppendSeq(hidden, places(text, form)), cutShort(text, form))
		}
	}
	slices.SortFunc(hidden, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var masked strings.Builder
	done := 0
	for _, at := range hidden {
		if at.start >= done {
			masked.WriteString(text[done:at.start] + Mask)
		}
		done = max(done, at.end)
	}
	return masked.String() + text[done:]
}

// places yields where a form counts in text.
func places(text, form string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for from := 0; ; {
			i := strings.Index(text[from:], form)
			if i < 0 {
				return
			}
			at := span{from + i, from + i + len(form)}
			if len(form) < minAnywhereBytes && (withinWord(text, at.start) || withinWord(text, at.end)) {
				from = at.start + 1
			} else if from = at.end; !yield(at) {
				return
			}
		}
	}
}

func count(text, form string) (n int) {
	for range places(text, form) {
		n++
	}
	return n
}

// cutShort yields the beginnings of a form that end at an ellipsis.
func cutShort(text, form string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for cut := range places(text, ellipsis) {
			length := min(len(form), cut.start, maxCutBytes)
			for length >= minMaskedBytes && !strings.HasSuffix(text[:cut.start], form[:length]) {
				length--
			}
			if length >= minMaskedBytes && !yield(span{cut.start - length, cut.start}) {
				return
			}
		}
	}
}

// withinWord reports whether there is a letter or a digit on both sides of a position.
func withinWord(text string, at int) bool {
	return at > 0 && at < len(text) && alphanumeric(text[at-1]) && alphanumeric(text[at])
}

func alphanumeric(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9'
}
