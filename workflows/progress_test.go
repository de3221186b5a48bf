package workflows_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/store"
)

func TestStepsTellEachNodesProgress(t *testing.T) {
	r := newRig(t, time.Millisecond)
	base := component("base", "fine")
	base.Instances = 2
	o := r.install(base, component("top", "stuck", "base"), component("never", "fine", "top"))
	progress, events, err := r.store.Follow(t.Context(), o.ID)
	require.NoError(t, err)

	assert.Equal(t, []store.NodeProgress{
		{Node: "base", State: store.NodeUndone, Message: progress.Nodes()[0].Message},
		{Node: "top", State: store.NodeFailed, Message: "Start top failed: it could not start for 1ms: no such image"},
	}, progress.Nodes())
	undoes := map[string]bool{}
	for _, e := range events {
		if e.Type == store.InstanceDone {
			undoes[e.Message] = e.Undo
			assert.Equal(t, map[string]int{"base": 2, "top": 1}[e.Node], e.Peers)
		}
	}
	assert.Equal(t, map[string]bool{
		"base #0 is done": false, "base #1 is done": false, "top is undone": true, "base #0 is undone": true, "base #1 is undone": true,
	}, undoes)
}
