package delivery

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (b *books) fill(kind Kind, due int64, prefix string, count int) {
	require.NoError(b.t, b.update(b.t.Context(), func(t *tx) {
		for i := range count {
			t.queue(kind, due, fmt.Sprint(prefix, i))
		}
	}))
}

// tally counts subjects by their first letter.
func tally(batches []Batch) (ids []int64, counts map[string]int) {
	counts = map[string]int{}
	for _, batch := range batches {
		ids = append(ids, batch.ID)
		for _, subject := range batch.Subjects {
			counts[subject[:1]]++
		}
	}
	return ids, counts
}

func TestClaimIsBounded(t *testing.T) {
	t.Parallel()
	for kind, bounds := range map[Kind]struct{ page, room int }{Look: {16, 32}, Search: {4, 4}, Write: {100, 400}, Script: {16, 64}} {
		b := openBooks(t)
		b.fill(kind, urgent, "a", 2*bounds.room)
		batches := b.take()
		running, counts := tally(batches)
		assert.Equal(t, bounds.room, counts["a"], kind)
		assert.Len(t, batches, bounds.room/bounds.page, kind)
		assert.Empty(t, b.take(running...), "there is no room for another %s", kind)

		b.exec(`DELETE FROM policy_work WHERE batch = $1`, running[0])
		_, counts = tally(b.take(running[1:]...))
		assert.Equal(t, bounds.page, counts["a"], kind)
	}
}

func TestChangesGoAheadOfChecks(t *testing.T) {
	t.Parallel()
	b := openBooks(t)
	b.fill(Look, b.time.UnixMilli(), "check", 100)
	b.fill(Look, urgent, "urgent", 20)
	b.fill(Look, b.time.UnixMilli(), "urgent", 20) // a catch-up does not set them back
	_, counts := tally(b.take())
	assert.Equal(t, map[string]int{"u": 20, "c": 12}, counts)
}

func TestFailuresLeaveRoomForFirstAttempts(t *testing.T) {
	t.Parallel()
	b := openBooks(t)
	b.fill(Look, urgent, "failing", 100)
	b.exec(`UPDATE policy_work SET attempts = 1`)
	running, counts := tally(b.take())
	assert.Equal(t, map[string]int{"f": 16}, counts)
	assert.Empty(t, b.take(running...))

	b.fill(Look, urgent, "new", 100)
	_, counts = tally(b.take(running...))
	assert.Equal(t, map[string]int{"n": 16}, counts)
}

func TestAnEngineOutageIsRetriedWithBackoff(t *testing.T) {
	t.Parallel()
	b, first := following(t, "")
	b.load(edition("p", 2, "", 0, ""))
	var waits []time.Duration
	for range 15 {
		_, err := b.Looked(t.Context(), b.takeOne(Look).ID, []Sighting{{ID: "p", Err: errNoReply}})
		require.NoError(t, err)
		round, err := b.Claim(t.Context(), nil)
		require.NoError(t, err)
		require.Empty(t, round.Batches)
		waits = append(waits, round.Next.Sub(b.time))
		b.time = round.Next
	}
	assert.Equal(t, shortestWait, waits[0])
	assert.IsNonDecreasing(t, waits)
	assert.Equal(t, passingWait, waits[len(waits)-1])
	assert.Equal(t, holdingOf(first), b.heldBy("app"))
}

func TestALostBatchIsHandedOutAgainAndItsAnswerIsVoid(t *testing.T) {
	t.Parallel()
	b, _ := following(t, "")
	b.load(edition("p", 1, "", 0, "stale"))
	lost, stale := b.takeOne(Look), b.sight("p")
	assert.Empty(t, b.take(lost.ID))
	assert.Empty(t, b.take(), "it waits a moment, so that a worker which keeps dying is not rushed")

	fresh := edition("p", 1, "", 0, "fresh")
	b.engine["p"] = fresh
	b.rest()
	_, err := b.Looked(t.Context(), lost.ID, []Sighting{stale})
	require.NoError(t, err)
	assert.Empty(t, b.take())
	assert.Equal(t, holdingOf(fresh), b.heldBy("app"))
}

func TestANoticeDuringALookCausesAnother(t *testing.T) {
	t.Parallel()
	b, _ := following(t, "")
	b.load(edition("p", 2, "", 0, ""))
	batch, sighting := b.takeOne(Look), b.sight("p")
	last := edition("p", 3, "", 0, "")
	b.load(last)
	assert.Empty(t, b.take(batch.ID), "one look at a time")
	_, err := b.Looked(t.Context(), batch.ID, []Sighting{sighting})
	require.NoError(t, err)
	b.work("")
	assert.Equal(t, holdingOf(last), b.heldBy("app"))
}
