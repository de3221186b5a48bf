package report

import (
	"fmt"
	"iter"
	"strings"
)

// maxHintWork bounds the character comparisons of all hints together, so that
// thousands of unknown names among thousands of known ones stay cheap.
const maxHintWork = 10_000_000

// Hint returns ` (did you mean "x"?)` for the known name nearest to name, or ""
// if none is near. The order of known does not matter.
func (r *Report) Hint(name string, known iter.Seq[string]) string {
	tolerated := min(1+len(name)/6, 3)
	best, bestDistance := "", tolerated+1
	for candidate := range known {
		r.hintWork += valueBytes
		distance := tolerated + 1
		switch {
		case name != "" && strings.HasSuffix(candidate, name) && strings.HasSuffix(strings.TrimSuffix(candidate, name), "."):
			distance = 1 // The prefix was left out.
		case max(len(name)-len(candidate), len(candidate)-len(name)) <= tolerated:
			if r.hintWork += len(name) * len(candidate); r.hintWork <= maxHintWork {
				distance = editDistance(strings.ToLower(name), strings.ToLower(candidate))
			}
		}
		if r.hintWork > maxHintWork {
			return ""
		}
		if distance < bestDistance || distance == bestDistance && candidate < best {
			best, bestDistance = candidate, distance
		}
	}
	if best == "" || best == name || bestDistance >= len(name) {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", best)
}

// editDistance counts insertions, deletions, substitutions and swaps of neighbours.
func editDistance(a, b string) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range len(b) {
			substitution := previous[j]
			if a[i] != b[j] {
				substitution++
			}
			row[j+1] = min(substitution, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
