package activities

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/drift"
	"github.com/loopwright/loopwright/internal/store"
)

func TestPauseBeforeAHeal(t *testing.T) {
	now := time.Now()
	heal := func(status store.Status, ago time.Duration) store.Operation {
		return store.Operation{Kind: store.Heal, Status: status, FinishedAt: now.Add(-ago), Request: store.Request{By: store.BySystem}}
	}
	good, bad, update := heal(store.Succeeded, 0), heal(store.Failed, 0), store.Operation{Kind: store.Update, Status: store.Failed}
	old := heal(store.Failed, 24*time.Hour)
	for name, c := range map[string]struct {
		history []store.Operation
		pause   time.Duration
	}{
		"after another operation":  {[]store.Operation{update, bad, bad}, 0},
		"after a success":          {[]store.Operation{good, old, old}, 0},
		"after a failure":          {[]store.Operation{bad, update}, 10 * time.Minute},
		"after three failures":     {[]store.Operation{bad, old, old}, 40 * time.Minute},
		"after many failures":      {[]store.Operation{bad, old, old, old, old, old, old, old}, longestHealPause},
		"when drift keeps coming":  {[]store.Operation{good, good, good}, 10 * time.Minute},
		"when it comes but rarely": {[]store.Operation{good, good, heal(store.Succeeded, 2*time.Hour)}, 0},
	} {
		assert.Equal(t, c.pause, healPause(c.history, 5*time.Minute), name)
	}
}

func TestASystemThatHangsIsLeftAlone(t *testing.T) {
	var silent silences
	calls := 0
	hang := func(ctx context.Context) ([]drift.Finding, error) {
		calls++
		<-ctx.Done()
		return nil, ctx.Err()
	}
	for range 10 {
		_, err := silent.ask(t.Context(), "east", time.Millisecond, hang)
		require.EqualError(t, err, "east does not answer within 1ms")
	}
	assert.Equal(t, toleratedSilences, calls)

	_, err := silent.ask(t.Context(), "west", time.Minute, func(context.Context) ([]drift.Finding, error) { return nil, nil })
	assert.NoError(t, err)
}
