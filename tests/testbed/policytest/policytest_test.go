package policytest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/decision"
	"github.com/loopwright/loopwright/drivers/policy/legacy"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/tests/testbed/policytest"
)

func TestControls(t *testing.T) {
	old, current := policytest.Legacy(t, ""), policytest.Decision(t)
	for server, engine := range map[*policytest.Engine]policy.Engine{
		old: legacy.New(outbound.Endpoint{URL: old.URL}), current: decision.New(outbound.Endpoint{URL: current.URL}),
	} {
		serves := func(id, config string, n int) {
			t.Helper()
			p, err := engine.Latest(t.Context(), id)
			require.NoError(t, err)
			assert.Contains(t, string(p.Body), config)
			assert.Equal(t, server.VersionName(n), p.Version())
		}
		large := fmt.Sprintf(`{"pad":%q}`, strings.Repeat("x", 20_000))
		for n := range 1000 {
			server.Put(fmt.Sprint("p.", n), large)
		}
		server.Put("p.1", `{"n":2}`)
		server.Replace("p.1", `{"n":3}`)
		serves("p.1", `{"n":3}`, 2)
		server.RollBack("p.1")
		serves("p.1", large, 1)

		server.SetFailing("p.1", true)
		_, err := engine.Latest(t.Context(), "p.1")
		assert.ErrorContains(t, err, "500")
		serves("p.10", large, 1)

		server.SetEmpty(true)
		_, err = engine.Latest(t.Context(), "p.10")
		assert.ErrorIs(t, err, policy.ErrNotFound)
		assert.Equal(t, 3, server.Lookups("p.1"))
		assert.Equal(t, 5, server.Requests())
	}
}

func TestConditionsDecideWhatMatches(t *testing.T) {
	server := policytest.Legacy(t, "")
	server.Put("a", `{"n":1}`)
	server.Put("b", `{"n":1}`)
	server.SetConditions("a", map[string]string{"ONAPName": "SO"})
	matches, err := legacy.New(outbound.Endpoint{URL: server.URL}).Matching(t.Context(), policy.Filter{ONAPName: "DCAE"})
	require.NoError(t, err)
	require.Len(t, matches, 1)
	assert.Equal(t, "b", matches[0].ID)
}
