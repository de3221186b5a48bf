package delivery

import (
	"fmt"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPoolWithNoWorkerHoldsUpNoOthersScripts(t *testing.T) {
	t.Parallel()
	b := openBooks(t)
	b.exec(`INSERT INTO deployments (id, incarnation, service_type_id, state, created_at) VALUES ('d', 'i', 't', 'installed', 0)`)
	for i := range 71 {
		name, pool := fmt.Sprint("app-", i), "runtime:dark"
		if i == 70 {
			pool = "runtime"
		}
		b.exec(`INSERT INTO component_names (name, incarnation, node, instance) VALUES ($1, 'i', $1, 0)`, name)
		b.exec(`INSERT INTO resources (incarnation, position, node, instance, kind, name, target, handle, confirmed, in_flight_until, recorded_at, pool)
			VALUES ('i', $1, $2, 0, 'component', $2, '', 'null', 1, 0, 0, $3)`, i, name, pool)
		b.exec(`INSERT INTO policy_work (kind, subject, due_at, queued_at) VALUES ($1, $2, $3, 0)`, Script, name, i)
	}
	claimed := map[string]int{}
	for _, batch := range b.take() {
		claimed[batch.Pool] += len(batch.Subjects)
	}
	assert.Equal(t, map[string]int{"runtime:dark": 64, "runtime": 1}, claimed)
}

func TestEveryProcessKnowsTheBestConnection(t *testing.T) {
	t.Parallel()
	b := openBooks(t)
	inbox := func(own *Connection) *Inbox {
		in := NewInbox(b.Ledger, slog.New(slog.DiscardHandler))
		in.source.Store(own)
		return in
	}
	says := func(in *Inbox) string {
		best, err := in.compare(t.Context(), "engine")
		require.NoError(t, err)
		in.shared.Store(&best)
		return fmt.Sprint(in.Connection().Connected, " ", in.Connection().Problem)
	}
	api, good, bad := inbox(nil), inbox(&Connection{Connected: true}), inbox(&Connection{Problem: "refused"})
	assert.Equal(t, "false "+nobodyListens, says(api))
	assert.Equal(t, []string{"false refused", "false refused"}, []string{says(bad), says(api)})
	assert.Equal(t, []string{"true ", "true ", "true "}, []string{says(good), says(bad), says(api)})
	b.pass(2 * listenerSilence)
	assert.Equal(t, []string{"false " + nobodyListens, "false refused", "false refused"}, []string{says(api), says(bad), says(api)})
}
