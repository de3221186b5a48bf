package builtin_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/internal/conformance"
	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/builtin"
	"github.com/loopwright/loopwright/internal/database/databasetest"
)

// put returns the name, which holds the version, of the policy that is then stored.
func put(t *testing.T, store *builtin.Store, id, config string) string {
	t.Helper()
	p, err := store.Put(t.Context(), id, json.RawMessage(config))
	require.NoError(t, err)
	latest, err := store.Latest(t.Context(), id)
	require.NoError(t, err)
	require.Equal(t, latest, p)
	var body struct{ PolicyName string }
	require.NoError(t, json.Unmarshal(p.Body, &body))
	return body.PolicyName
}

func TestConformance(t *testing.T) {
	conformance.Policy(t, func(t *testing.T) conformance.PolicySource {
		store := builtin.New(databasetest.Open(t), nil)
		return conformance.PolicySource{
			Engine: store,
			Put:    func(id, config string) { put(t, store, id, config) },
			Delete: func(id string) { require.NoError(t, store.Delete(t.Context(), id)) },
		}
	})
}

func TestVersionsCountChanges(t *testing.T) {
	store := builtin.New(databasetest.Open(t), nil)
	assert.Equal(t, "p.1.xml", put(t, store, "p", `{"a": 9007199254740992, "b": "é"}`))
	assert.Equal(t, "p.1.xml", put(t, store, "p", "\ufeff{\r\n\u00a0\"b\": \"\\u00e9\", \"a\": 9007199254740992}"))
	assert.Equal(t, "p.2.xml", put(t, store, "p", `{"a": 9007199254740993, "b": "é"}`))

	require.NoError(t, store.Delete(t.Context(), "p"))
	assert.ErrorIs(t, store.Delete(t.Context(), "p"), policy.ErrNotFound)
	assert.ErrorIs(t, store.Delete(t.Context(), "never"), policy.ErrNotFound)
	assert.Equal(t, "p.3.xml", put(t, store, "p", `{"a": 9007199254740993, "b": "é"}`))
}

func TestConcurrentPutsEachGetAVersion(t *testing.T) {
	store := builtin.New(databasetest.Open(t), nil)
	var writers sync.WaitGroup
	for n := range 16 {
		writers.Go(func() {
			_, err := store.Put(t.Context(), "p", fmt.Appendf(nil, `{"n": %d}`, n))
			assert.NoError(t, err)
		})
	}
	writers.Wait()
	assert.Equal(t, "p.17.xml", put(t, store, "p", `{"last": true}`))
}

func TestInvalidInputChangesNothing(t *testing.T) {
	store := builtin.New(databasetest.Open(t), nil)
	put(t, store, "p", `{"n": 1}`)
	tooLarge := `{"a": "` + strings.Repeat("x", 8<<20) + `"}`
	tooDeep := strings.Repeat(`{"a":`, 101) + "1" + strings.Repeat("}", 101)
	for _, config := range []string{"", "null", "{}", "[1]", `"text"`, `{"a":`, `{"a": 1} x`, tooLarge, tooDeep} {
		_, err := store.Put(t.Context(), "p", json.RawMessage(config))
		assert.ErrorIs(t, err, builtin.ErrInvalid, "%.20s", config)
	}
	for _, id := range []string{"", " p", "p\u00a0", "a\nb", "\xff", "..", strings.Repeat("x", 513)} {
		_, err := store.Put(t.Context(), id, nil)
		assert.ErrorIs(t, err, builtin.ErrInvalid)
		assert.ErrorContains(t, err, "the id")
		assert.ErrorContains(t, err, "config must")
	}
	assert.Equal(t, "p.1.xml", put(t, store, "p", `{"n": 1}`))
}
