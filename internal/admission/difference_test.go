package admission

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/wire"
)

func editsOf(t *testing.T, was, now string) []wire.Edit {
	var before, after any
	require.NoError(t, json.Unmarshal([]byte(was), &before))
	require.NoError(t, json.Unmarshal([]byte(now), &after))
	e := editor{isSecret: config.Secrets{}.InputRule()}
	e.compare("", before, after, false)
	return e.found
}

func TestEditsNameTheInnermostValues(t *testing.T) {
	assert.Equal(t, []wire.Edit{
		{Path: "a.list[1]", From: "y", To: "z"},
		{Path: "gone", From: true},
		{Path: "longer", From: []any{"x"}, To: []any{"x", "y"}},
		{Path: "new", To: ""},
	}, editsOf(t, `{"a": {"list": ["x", "y"], "same": 1}, "gone": true, "longer": ["x"]}`, `{"a": {"list": ["x", "z"], "same": 1}, "new": "", "longer": ["x", "y"]}`))
}

func TestEditsShowNoSecret(t *testing.T) {
	for _, planted := range []string{
		`{"x": {"get_secret": "input:planted"}}`,
		`{"x": {"concat": ["a", {"get_secret": "input:planted"}]}}`,
		`{"password": "planted"}`,
		`{"x": [{"password": "planted"}]}`,
		`{"credentials": {"user": "planted"}}`,
		`{"x": "{\"db\": {\"password\": \"planted\"}}"}`,
	} {
		for _, edits := range [][]wire.Edit{editsOf(t, `{"credentials": {}}`, planted), editsOf(t, planted, `{"credentials": {}}`)} {
			shown, err := json.Marshal(edits)
			require.NoError(t, err)
			assert.NotContains(t, string(shown), "planted")
			assert.Contains(t, string(shown), secrets.Mask, planted)
		}
	}
}

func TestEditsAreLimited(t *testing.T) {
	was, now := make([]any, 300), make([]any, 300)
	for i := range now {
		now[i] = i
	}
	e := editor{isSecret: config.Secrets{}.InputRule()}
	e.compare("list", was, now, false)
	require.Len(t, e.found, maxEdits+1)
	assert.Equal(t, wire.Edit{Path: "(and more)"}, e.found[maxEdits])
}
