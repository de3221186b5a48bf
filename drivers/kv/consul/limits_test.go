package consul_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/internal/conformance"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/tests/testbed/consultest"
)

const valueLimit = 512 << 10

func numberOfSize(size int) []byte { return bytes.Repeat([]byte("1"), size) }

func TestComponentsAroundTheTransactionLimits(t *testing.T) {
	o := operate(t, consultest.Start(t))
	for _, shape := range []struct{ policies, size int }{
		{60, 0}, {61, 0}, {62, 0}, {63, 0}, {124, 0}, {125, 0},
		{1, 191 << 10}, {1, 192 << 10}, {1, 383 << 10}, {1, 384 << 10}, {60, 6400},
	} {
		c := conformance.KVComponent("tca", "a", shape.policies, shape.size)
		require.NoError(t, o.store.Publish(t.Context(), c), "%+v", shape)
		assert.True(t, conformance.KVHolds(o.read(), c), "%+v", shape)
		require.NoError(t, o.store.Remove(t.Context(), c.Claim))
		assert.Empty(t, o.keys())
	}
}

func TestValuesAtTheLimitKeepTheirKeys(t *testing.T) {
	o := operate(t, consultest.Start(t))
	c := conformance.KVComponent("tca ?#%ä", "a", 0, 0)
	c.Config = numberOfSize(valueLimit)
	c.Policies = map[string]json.RawMessage{"a/b c": numberOfSize(valueLimit)}
	require.NoError(t, o.store.Publish(t.Context(), c))
	stored := o.dump()
	assert.Len(t, stored, 3)
	assert.Len(t, stored[c.Name], valueLimit)
	assert.Len(t, stored[c.Name+":policies/items/a/b%20c"], valueLimit)
}

func TestAValueOverTheLimitIsRefusedAndLeavesNothing(t *testing.T) {
	o := operate(t, consultest.Start(t))
	for key, size := range map[string]int{"tca": valueLimit + 1, "tca:policies/items/z": 8 << 20} {
		c := conformance.KVComponent("tca", "a", 100, 0)
		if id, isPolicy := strings.CutPrefix(key, "tca:policies/items/"); isPolicy {
			c.Policies[id] = numberOfSize(size)
		} else {
			c.Config = numberOfSize(size)
		}
		err := o.store.Publish(t.Context(), c)
		assert.True(t, fault.IsPermanent(err), "%v", err)
		assert.ErrorContains(t, err, `the key "`+key+`"`)
		assert.ErrorContains(t, err, "512 KiB")
		assert.Empty(t, o.keys())
	}
}
