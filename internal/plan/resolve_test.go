package plan_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/plan"
)

func value(t *testing.T, text string) (v any) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&v))
	return v
}

var errNoSecret = errors.New("no such secret")

// lookup knows the node db, with the given properties, and the secret "key".
func lookup(t *testing.T, properties string) plan.Lookup {
	p := &plan.Plan{Nodes: []plan.Node{{Name: "db", Properties: value(t, properties).(map[string]any)}}}
	runtime := value(t, `{"db": {"admin": {"port": 5432}, "hosts": ["a", "b"], "untrusted": {"get_secret": "key"}}}`)
	return plan.Lookup{
		Plan: p,
		Attribute: func(node string, path []any) (any, error) {
			found, _ := plan.At(runtime, append([]any{node}, path...))
			return found, nil
		},
		Secret: func(name string) (string, error) {
			if name != "key" {
				return "", errNoSecret
			}
			return "s3cret", nil
		},
	}
}

func TestResolve(t *testing.T) {
	l := lookup(t, `{
		"name": "orders", "login": {"get_attribute": ["SELF", "admin"]},
		"pair": {"a": 1, "b": {"get_attribute": ["SELF", "pair", "a"]}}
	}`)
	for written, want := range map[string]string{
		`[{"a": {"get_secret": "key"}}]`:                                `[{"a": "s3cret"}]`,
		`{"get_attribute": ["SELF", "hosts", -1]}`:                      `"b"`,
		`{"concat": [":", {"get_attribute": ["db", "admin", "port"]}]}`: `":5432"`,
		`{"concat": [{"get_secret": "key"}], "ipv6": true}`:             `{"concat": ["s3cret"], "ipv6": true}`,
		`{"get_attribute": ["db", "untrusted"]}`:                        `{"get_secret": "key"}`,
		`{"get_attribute": ["db", "hosts", 2]}`:                         `null`,
		`{"get_attribute": ["db", "name"]}`:                             `"orders"`,
		`{"get_attribute": ["db", "login", "port"]}`:                    `5432`,
		`{"get_attribute": ["db", "pair"]}`:                             `{"a": 1, "b": 1}`,
	} {
		original := value(t, written)
		assert.True(t, plan.Deferred(original), written)
		got, err := plan.Resolve(original, "db", l)
		require.NoError(t, err, written)
		assert.Equal(t, value(t, want), got, written)
		assert.Equal(t, value(t, written), original, "the original is left alone")
	}
	assert.False(t, plan.Deferred(value(t, `["get_secret", {"concat": ["80:", 0], "ipv6": true}]`)))
}

func TestResolveFails(t *testing.T) {
	bomb := []string{`"p0": "x"`}
	for i := range 40 {
		bomb = append(bomb, fmt.Sprintf(`"p%d": [{"get_attribute": ["db", "p%d"]}, {"get_attribute": ["db", "p%[2]d"]}]`, i+1, i))
	}
	l := lookup(t, `{"loop": {"get_attribute": ["db", "loop"]}, `+strings.Join(bomb, ", ")+`}`)
	for written, want := range map[string]string{
		`{"get_attribute": ["db", "loop"]}`: "leads back to itself",
		`{"get_attribute": ["db", "p40"]}`:  "more than the limit of 32 MiB",
		`{"get_attribute": ["SELF", "x"]}`:  "cannot be evaluated here",
		`{"concat": "x"}`:                   "concat has malformed arguments",
	} {
		_, err := plan.Resolve(value(t, written), "", l)
		assert.ErrorContains(t, err, want)
	}

	secret := value(t, `{"get_secret": "other"}`)
	_, err := plan.Resolve(secret, "", l)
	assert.ErrorIs(t, err, errNoSecret)
	_, err = plan.Resolve(secret, "", plan.Lookup{})
	assert.EqualError(t, err, `get_secret "other": secrets cannot be read here`)
}

func TestSecretsAreFoundEverywhere(t *testing.T) {
	var p plan.Plan
	err := json.Unmarshal([]byte(`{
		"nodes": [{
			"properties": {"x": [{"get_secret": "e"}, {"concat": [{"get_secret": "d"}]}]},
			"operation_inputs": {"start": {"x": {"get_secret": "c"}, "y": {"get_secret": "e"}}},
			"relationships": [{"operation_inputs": {"preconfigure": {"x": {"get_secret": "b"}}}}]
		}],
		"outputs": {"o": {"value": {"get_secret": "a"}}}
	}`), &p)
	require.NoError(t, err)
	assert.Equal(t, []string{"a", "b", "c", "d", "e"}, p.Secrets())
}

func TestTextPrintsAsPythonDoes(t *testing.T) {
	for written, want := range map[string]string{
		`"it's"`:                               `it's`,
		`[null, true, false, -7]`:              `[None, True, False, -7]`,
		`[1.0, 1.50, 1e3, 1e16, 0.00001]`:      `[1.0, 1.5, 1000.0, 1e+16, 1e-05]`,
		`{"b": [], "a": {}}`:                   `{'a': {}, 'b': []}`,
		`["it's", "'\"", "\\\n\u0007\u00a0é"]`: `["it's", '\'"', '\\\n\x07\xa0é']`,
	} {
		assert.Equal(t, want, plan.Text(value(t, written)))
	}
}
