package conformance

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/kv"
)

func (k kvCase) extraKeys() {
	for _, policies := range []int{0, 200} {
		c := KVComponent("tca", "a", policies, 10)
		c.Extras = map[string]json.RawMessage{"dmaap": []byte(`{"t0":1}`), "rels": []byte(`["db"]`)}
		k.publish(c)
		c.Extras["dmaap"] = []byte(`{"t0":2}`)
		k.publish(c)
		snapshot := k.read("tca")
		assert.Equal(k.t, []kv.Entry{{Key: "dmaap", Value: c.Extras["dmaap"]}, {Key: "rels", Value: c.Extras["rels"]}}, snapshot.Extras)
		assert.Len(k.t, snapshot.Policies, policies)
		assert.Equal(k.t, policies > 0, snapshot.Event != nil)

		k.remove(c, false)
		assert.Empty(k.t, k.keys())
	}
}

func (k kvCase) catalog() {
	ctx := k.t.Context()
	locate := func() string {
		address, err := k.Store.Locate(ctx, "db")
		require.NoError(k.t, err)
		return address
	}
	first := kv.Service{Owner: "a", Name: "db", Tags: []string{"east"}, Addresses: []string{"192.0.2.1:80", "192.0.2.2:80"}}
	for _, service := range []kv.Service{first, first, {Owner: "b", Name: "db", Tags: []string{"west"}, Addresses: []string{"[2001:db8::1]:81"}}} {
		require.NoError(k.t, k.Store.Register(ctx, service))
	}
	assert.Equal(k.t, "192.0.2.1:80", locate())
	services, err := k.Store.Services(ctx)
	require.NoError(k.t, err)
	assert.ElementsMatch(k.t, []string{"east", "west"}, services["db"])

	for range 2 {
		require.NoError(k.t, k.Store.Deregister(ctx, "a"))
	}
	assert.Equal(k.t, "[2001:db8::1]:81", locate())
	require.NoError(k.t, k.Store.Deregister(ctx, "b"))
	assert.Empty(k.t, locate())
}

func (k kvCase) changedEntry() {
	ctx := k.t.Context()
	var many []string
	for port := range 11 {
		many = append(many, fmt.Sprint("192.0.2.1:", 8000+port))
	}
	for _, wanted := range []kv.Service{
		{Owner: "c", Name: "db", Tags: []string{"east"}, Addresses: many},
		{Owner: "c", Name: "cache", Addresses: []string{"[2001:db8::1]:81"}},
		{Owner: "c"},
	} {
		require.NoError(k.t, k.Store.Register(ctx, wanted))
		entry, err := k.Store.Entry(ctx, "c")
		require.NoError(k.t, err)
		assert.True(k.t, entry.Equal(wanted), entry)

		owners, err := k.Store.Owners(ctx)
		require.NoError(k.t, err)
		assert.Equal(k.t, wanted.Name != "", slices.ContainsFunc(owners, kv.Service{Owner: "c", Name: wanted.Name}.Equal), owners)
	}
}
