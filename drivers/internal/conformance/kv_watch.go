package conformance

import (
	"time"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/kv"
)

// await looks only when it is signalled, as a long poll does.
func (k kvCase) await(signal <-chan struct{}, what string, seen func() bool) {
	k.t.Helper()
	for patience := time.After(time.Minute); ; {
		select {
		case <-signal:
			if seen() {
				return
			}
		case <-patience:
			require.FailNow(k.t, "no signal after "+what)
		}
	}
}

func (k kvCase) watching() {
	ctx := k.t.Context()
	first, second, catalog := k.Store.Watch(ctx, "tca"), k.Store.Watch(ctx, "tca"), k.Store.WatchCatalog(ctx)
	c := KVComponent("tca", "a", 1, 0)
	k.publish(c)
	k.await(first, "Publish", func() bool { return KVHolds(k.read("tca"), c) })
	revised := KVRevised(c, 1, 2, 0)
	require.NoError(k.t, k.update(revised))
	for _, signal := range []<-chan struct{}{first, second} {
		k.await(signal, "UpdatePolicies", func() bool { return KVHolds(k.read("tca"), revised) })
	}
	k.remove(c, true)
	k.await(first, "Remove", func() bool { return k.read("tca").Config == nil })

	require.NoError(k.t, k.Store.Register(ctx, kv.Service{Owner: c.Owner, Name: "watched", Addresses: []string{"127.0.0.1:1"}}))
	locates := func(want string) func() bool {
		return func() bool {
			address, err := k.Store.Locate(ctx, "watched")
			return err == nil && address == want
		}
	}
	k.await(catalog, "Register", locates("127.0.0.1:1"))
	require.NoError(k.t, k.Store.Deregister(ctx, c.Owner))
	k.await(catalog, "Deregister", locates(""))
}
