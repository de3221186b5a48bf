package workflows_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/internal/plan"
)

func TestEntryDeeperThanTheURLAllowsWhatIsBelowIt(t *testing.T) {
	for name, path := range map[string]any{
		"list":   []any{"tunnels", attribute("remote_id")},
		"concat": values{plan.Concat: []any{"tunnels/", attribute("remote_id")}},
	} {
		t.Run(name, func(t *testing.T) {
			m, n := newMarketAllowing(t, "/tunnels"), numbered()
			n.Calls[0].Inputs["url"], n.Calls[1].Inputs = m.URL, values{"url": m.URL + "/", "path": path}
			_, findings := m.steps.Review("loop", "", new(planOf(n)))
			assert.NoError(t, findings.Err())
			m.succeeded(m.install(n))
			m.succeeded(m.uninstall("loop"))
			assert.Equal(t, "POST /tunnels a, DELETE /tunnels/1 b", m.changes())
		})
	}
}

func TestUndoOutsideTheAllowedPathIsFoundBeforeAnythingIsMade(t *testing.T) {
	for name, inputs := range map[string]values{
		"fixed":            {"path": "trash"},
		"before an output": {"path": []any{"trash", attribute("remote_id")}},
		"poll":             {"poll": values{"path": []any{"trash", attribute("remote_id")}}},
	} {
		t.Run(name, func(t *testing.T) {
			m, n := newMarketAllowing(t, "/tunnels"), numbered()
			maps.Copy(n.Calls[1].Inputs, inputs)
			refusal := "this site does not allow calls to " + m.URL + "/trash"
			assert.Regexp(t, "it could not be undone: .*"+refusal, m.install(n).Cause)
			assert.Empty(t, m.Requests())
			m.nothingLeft()

			n.Calls[1].Inputs["url"] = m.URL
			_, findings := m.steps.Review("loop", "", new(planOf(n)))
			assert.ErrorContains(t, findings.Err(), refusal)
		})
	}
}

func TestProviderWhoseControllerIsNotAllowedWarns(t *testing.T) {
	m := newMarketAllowing(t, "/tunnels")
	assert.Empty(t, m.succeeded(m.deploy("near", planOf(gateway(values{"controller": m.URL})))).AllWarnings())
	far := gateway(values{"controller": strings.Replace(m.URL, "127.0.0.1", "localhost", 1)})
	assert.Regexp(t, "consumers cannot call the controller of far:gateway", m.succeeded(m.deploy("far", planOf(far))).AllWarnings())
}
