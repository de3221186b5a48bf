package delivery

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/policy"
)

// BenchmarkLedger times the bookkeeping alone, without waiting for the disk. Of 10,000
// components, 1,000 follow one policy, half of them by filter, and the rest follow one policy in ten.
func BenchmarkLedger(b *testing.B) {
	books, version := openBooks(b), 1
	books.load(edition("wide", version, "red", 0, ""))
	byFilter := books.fetch("", nil, inGroup("red", false))
	for i := range 10_000 {
		name, id := fmt.Sprint("app", i), fmt.Sprint("narrow", i/10)
		var s Subscription
		switch {
		case i < 500:
			s = books.fetch(name, []string{"wide"})
		case i < 1000:
			s, s.Name = byFilter, name
		default:
			books.engine[id] = edition(id, version, "", 0, "")
			s = books.fetch(name, []string{id})
		}
		books.subscribe(s)
	}
	books.rest()
	change := func(id, group string) func(*testing.B) {
		return func(b *testing.B) {
			for b.Loop() {
				version++
				books.load(edition(id, version, group, 0, ""))
				books.work("")
			}
		}
	}
	b.Run("change to 1,000", change("wide", "red"))
	b.Run("change to 10", change("narrow500", ""))
	b.Run("notice", func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, books.Hear(b.Context(), policy.Notice{ID: "wide"}))
		}
	})
	b.Run("catch-up", func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, books.CatchUp(b.Context()))
			books.work("")
		}
	})
}
