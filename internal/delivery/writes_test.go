package delivery

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/store"
)

// following returns books at rest, in which the running component "app" holds version 1 of "p".
func following(t *testing.T, script string) (*books, policy.Policy) {
	b, first := openBooks(t), edition("p", 1, "", 0, "")
	b.engine["p"] = first
	s := b.fetch("app", []string{"p"})
	s.Script = script
	b.subscribe(s)
	b.start("app")
	b.rest()
	return b, first
}

func TestABurstCollapsesIntoTheLast(t *testing.T) {
	t.Parallel()
	b, first := following(t, "")
	for version := 2; version < 10; version++ {
		b.load(edition("p", version, "", 0, ""))
	}
	batch := b.work(Write)
	parcels := b.parcels(batch)
	require.Len(t, parcels, 1)
	assert.Equal(t, holdingOf(first), parcels[0].Held)
	packed := parcels[0].Wanted
	assert.Equal(t, holdingOf(b.engine["p"]), packed)
	b.write(batch, parcels, nil)
	assert.Empty(t, b.column(`SELECT subject FROM policy_work`))
}

func TestAnUnsureWriteIsCheckedAgain(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		fail    func(*books, Batch, []Parcel)
		checked bool
	}{
		"no reply":   {func(b *books, batch Batch, p []Parcel) { b.write(batch, p, errNoReply) }, true},
		"lost batch": {func(b *books, _ Batch, _ []Parcel) { b.take() }, true},
		"refusal":    {func(b *books, batch Batch, p []Parcel) { b.write(batch, p, fault.Permanent(errNoReply)) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			b, first := following(t, "")
			b.load(edition("p", 2, "", 0, ""))
			batch := b.work(Write)
			test.fail(b, batch, b.parcels(batch))
			assert.Equal(t, holdingOf(first), b.heldBy("app"))

			b.pass(shortestWait)
			b.do(b.takeOne(Write))
			b.pass(usual.LateWrite - time.Millisecond)
			assert.Empty(t, b.take())
			if b.pass(time.Millisecond); test.checked {
				b.do(b.takeOne(Write))
			}
			assert.Empty(t, b.column(`SELECT subject FROM policy_work`))
		})
	}
}

func TestAZombiesWriteIsNotBelievedButChecked(t *testing.T) {
	t.Parallel()
	b, _ := following(t, "")
	b.load(edition("p", 2, "", 0, ""))
	zombie := b.work(Write)
	stale := b.parcels(zombie)
	b.load(edition("p", 3, "", 0, ""))
	b.rest()

	b.write(zombie, stale, nil)
	assert.Equal(t, holdingOf(b.engine["p"]), b.heldBy("app"))
	check := b.parcels(b.takeOne(Write))
	packed := check[0].Wanted
	assert.Equal(t, holdingOf(b.engine["p"]), packed)
	assert.True(t, check[0].Time.After(stale[0].Time))
}

func TestNothingIsWrittenDuringAnUninstall(t *testing.T) {
	t.Parallel()
	b, _ := following(t, "")
	b.load(edition("p", 2, "", 0, ""))
	batch := b.work(Write)
	b.exec(`UPDATE deployments SET state = $1`, store.Uninstalling)
	assert.Empty(t, b.parcels(batch))
	assert.Empty(t, b.column(`SELECT subject FROM policy_work`))
}

func TestAChangeDuringAnInstallIsNotMissed(t *testing.T) {
	t.Parallel()
	b, _ := following(t, "")
	late := b.fetch("late", []string{"p"})
	b.load(edition("p", 2, "", 0, ""))
	b.rest()
	b.subscribe(late)
	b.work("")
	assert.Equal(t, holdingOf(b.engine["p"]), b.heldBy("late"))
}

func TestAnInstallAheadOfTheMirrorIsNotSetBack(t *testing.T) {
	t.Parallel()
	b, _ := following(t, "")
	b.engine["p"] = edition("p", 1, "", 0, "unannounced")
	s := b.fetch("early", []string{"p"})
	s.Unsure = true
	b.subscribe(s)
	for _, batch := range b.take() {
		if batch.Kind == Write {
			packed := b.parcels(batch)[0].Wanted
			assert.Equal(t, holdingOf(b.engine["p"]), packed)
			return
		}
	}
	t.Error("an unsure publication was not checked")
}

func TestOnlyAMissingPolicysRemovalCanBeConfirmed(t *testing.T) {
	t.Parallel()
	b, first := following(t, "")
	require.ErrorIs(t, b.ConfirmRemoval(t.Context(), "p"), ErrNotMissing)

	delete(b.engine, "p")
	require.NoError(t, b.CatchUp(t.Context()))
	var alerts []News
	for range 3 {
		raised, err := b.Looked(t.Context(), b.work(Look).ID, []Sighting{b.sight("p")})
		require.NoError(t, err)
		alerts = append(alerts, raised...)
		b.pass(time.Hour)
	}
	assert.Equal(t, []News{{ID: "p", Doubt: Missing}}, alerts)
	assert.Equal(t, holdingOf(first), b.heldBy("app"))

	require.NoError(t, b.ConfirmRemoval(t.Context(), "p"))
	b.work("")
	assert.Empty(t, b.heldBy("app"))
}

func TestAComponentWhoseKeysAreLostIsBehind(t *testing.T) {
	t.Parallel()
	b, _ := following(t, "")
	require.NoError(t, b.CatchUp(t.Context()))
	batch := b.work(Write).ID
	parcels, err := b.Parcels(t.Context(), batch)
	require.NoError(t, err)
	require.NoError(t, b.Written(t.Context(), batch, []Receipt{{Claim: parcels[0].Claim, Err: kv.ErrNotPublished}}))

	detail, err := b.Detail(t.Context(), "p", Page{Limit: 1}, true)
	require.NoError(t, err)
	require.Len(t, detail.Components, 1)
	assert.Contains(t, detail.Components[0].Reason, "heal the deployment")
}
