package workflows_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/activities"
	builtinkv "github.com/loopwright/loopwright/drivers/kv/builtin"
	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/store/storetest"
)

func TestAStepMovesToThePoolOfItsPlace(t *testing.T) {
	r := newRig(t, time.Minute)
	records, db := storetest.Open(t)
	r.store = records
	vault := storetest.Vault(t, db)
	edgeIn := func(pool string) {
		settings := config.Default()
		settings.Kubernetes = &config.Kubernetes{Locations: map[string]config.Cluster{"edge": {}, "west": {}}}
		r.steps = activities.New(activities.Records{Store: records, Policies: delivery.New(db, delivery.Settings{})}, activities.Site{
			Inventory: r.outside, KV: builtinkv.New(db), Secrets: vault, Runtimes: activities.Runtimes{
				Clusters: map[string]runtime.Runtime{"edge": r.outside}, ClusterPools: map[string]string{"edge": pool},
			},
		}, settings)
	}
	edgeIn("runtime:edge")
	app := component("app", "fine")
	app.Properties["location_id"] = "edge"
	o := r.install(app)
	assert.Equal(t, store.Succeeded, o.Status, o.Cause)
	made, err := records.ResourceOf(t.Context(), o.Incarnation, store.Instance{Node: "app"}, "component")
	require.NoError(t, err)
	assert.Equal(t, "runtime:edge", made.Pool)

	edgeIn("runtime:west")
	r.unremoving = "app"
	o = r.run(records.AcceptUninstall(t.Context(), "loop", store.Request{}))
	assert.Contains(t, o.Cause, "no answer", "the undo reached the cluster")
	made, err = records.Resource(t.Context(), o.Incarnation, made.Position)
	require.NoError(t, err)
	assert.Equal(t, "runtime:west", made.Pool)
}
