package secrets

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/loopwright/loopwright/internal/plan"
)

// Mask stands for a secret wherever one is shown.
const Mask = "********"

// minLineBytes keeps a brace or a short word, on a line of its own in a secret, from being masked everywhere.
const minLineBytes = 8

// Set is the secrets that some piece of work has touched. The zero Set is empty.
type Set struct {
	mutex  sync.Mutex
	values []string // longest first, so that no part of one is left showing
}

// Add notes a secret.
func (s *Set) Add(secret string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	// Messages often quote what they name, and so does concat within a list.
	quoted, listed := strconv.Quote(secret), plan.Text([]any{secret})
	forms := []string{secret, quoted[1 : len(quoted)-1], listed[2 : len(listed)-2]}
	// A script's output is reported line by line.
	for line := range strings.Lines(secret) {
		if line = strings.TrimSpace(line); len(line) >= minLineBytes {
			forms = append(forms, line)
		}
	}
	for _, form := range forms {
		if form != "" && !slices.Contains(s.values, form) {
			s.values = append(s.values, form)
		}
	}
	slices.SortFunc(s.values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
}

// Empty reports whether no secret was noted.
func (s *Set) Empty() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return len(s.values) == 0
}

// In reports whether text holds any of the secrets.
func (s *Set) In(text string) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.ContainsFunc(s.values, func(secret string) bool { return strings.Contains(text, secret) })
}

// reachBeyondStrings reports whether a JSON document has a secret anywhere but inside one string.
func (s *Set) reachBeyondStrings(document string) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	literals := jsonString.FindAllString(document, -1)
	return slices.ContainsFunc(s.values, func(secret string) bool {
		inside := 0
		for _, literal := range literals {
			inside += strings.Count(literal, secret)
		}
		return strings.Count(document, secret) > inside
	})
}

// Masked returns text with Mask in the place of each secret.
func (s *Set) Masked(text string) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var pairs []string
	for _, secret := range s.values {
		pairs = append(pairs, secret, Mask)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
