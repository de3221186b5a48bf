package builtin_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/internal/conformance"
	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/kv/builtin"
	"github.com/loopwright/loopwright/internal/database/databasetest"
)

func TestWatchersHearOfAnotherProcessesChanges(t *testing.T) {
	open := databasetest.Shared(t)
	server, worker := builtin.New(open()), builtin.New(open())
	keys, catalog := server.Watch(t.Context(), "tca"), server.WatchCatalog(t.Context())
	require.NoError(t, worker.Publish(t.Context(), conformance.KVComponent("tca", "a", 1, 0)))
	require.NoError(t, worker.Register(t.Context(), kv.Service{Owner: "a", Name: "tca", Addresses: []string{"127.0.0.1:1"}}))
	for _, signal := range []<-chan struct{}{keys, catalog} {
		select {
		case <-signal:
		case <-time.After(time.Minute):
			require.FailNow(t, "no signal")
		}
	}
}
