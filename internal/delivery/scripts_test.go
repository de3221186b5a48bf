package delivery

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFailingScriptIsRetriedInItsReplicaAlone(t *testing.T) {
	t.Parallel()
	b, first := following(t, "/reload")
	b.load(edition("p", 2, "", 0, ""))
	outcomes := map[string]error{"good": nil, "bad": errNoReply}
	for attempt := range usual.ScriptAttempts {
		call := b.script(b.work(Script), outcomes)[0]
		assert.Equal(t, attempt == 0, call.Due("good"))
		assert.True(t, call.Due("bad"))
		assert.Equal(t, holdingOf(first), call.Told("bad"))
		assert.Empty(t, b.take(), "it waits between attempts")
		b.pass(passingWait)
	}
	assert.Empty(t, b.take(), "the attempts are used up")
	const runs = `SELECT replica || ' ' || attempts || ' ' || problem FROM script_runs ORDER BY replica`
	assert.Equal(t, []string{"bad 3 no reply", "good 1 "}, b.column(runs))

	require.NoError(t, b.CatchUp(t.Context()))
	call := b.script(b.work(Script), map[string]error{"bad": nil})[0]
	assert.False(t, call.Due("good"))
	assert.True(t, call.Due("bad"))
	assert.Equal(t, []string{"bad 1 "}, b.column(runs), "a replica that is gone is forgotten")
}

func TestAnUnreachableRuntimeUsesUpNoAttempt(t *testing.T) {
	t.Parallel()
	b, _ := following(t, "/reload")
	b.load(edition("p", 2, "", 0, ""))
	for range 2 * usual.ScriptAttempts {
		batch := b.work(Script)
		calls, err := b.Calls(t.Context(), batch.ID)
		require.NoError(t, err)
		require.NoError(t, b.Called(t.Context(), batch.ID, []Report{{Call: calls[0], Err: errNoReply}}))
		b.pass(passingWait)
	}
	b.script(b.work(Script), map[string]error{"only": errNoReply})
	assert.Equal(t, []string{"1"}, b.column(`SELECT attempts FROM script_runs`))
}

func TestAScriptWaitsForTheStartAndTellsOfAChangeThatWasTakenBack(t *testing.T) {
	t.Parallel()
	b, first := following(t, "")
	s := b.fetch("slow", []string{"p"})
	s.Script = "/reload"
	b.subscribe(s)
	b.load(edition("p", 1, "", 0, "which a replica reads as it starts"))
	assert.Empty(t, b.script(b.work(Script), nil))
	b.load(first)
	b.work("")

	b.start("slow")
	b.pass(5 * time.Second)
	call := b.script(b.work(Script), nil)[0]
	assert.Equal(t, holdingOf(first), call.Held)
	assert.True(t, call.Due("only"))
}

func TestAZombiesScriptIsFollowedByAnother(t *testing.T) {
	t.Parallel()
	b, _ := following(t, "/reload")
	b.load(edition("p", 2, "", 0, ""))
	zombie := b.work(Script)
	stale, err := b.Calls(t.Context(), zombie.ID)
	require.NoError(t, err)
	b.load(edition("p", 3, "", 0, ""))
	b.rest()

	require.NoError(t, b.Called(t.Context(), zombie.ID, []Report{{Call: stale[0], Replicas: map[string]error{"only": nil}}}))
	call := b.script(b.takeOne(Script), nil)[0]
	assert.Equal(t, holdingOf(b.engine["p"]), call.Held)
	assert.True(t, call.Due("only"))
}

func TestACatchUpThatFindsNothingRunsNoScript(t *testing.T) {
	t.Parallel()
	b, _ := following(t, "/reload")
	require.NoError(t, b.CatchUp(t.Context()))
	b.rest()
	assert.Empty(t, b.column(`SELECT replica FROM script_runs`))
}
