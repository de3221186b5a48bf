package consul_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/hashicorp/consul/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/testbed/consultest"
)

func TestAnEditByHandWakesFewAmongManyWatchers(t *testing.T) {
	t.Parallel()
	o := operate(t, consultest.Start(t))
	var signals []<-chan struct{}
	var writes api.TxnOps
	name := func(i int) string { return fmt.Sprintf("s%d ä?", i) }
	for i := range 1000 {
		if writes = append(writes, &api.TxnOp{KV: &api.KVTxnOp{Verb: api.KVSet, Key: name(i), Value: []byte("{}")}}); len(writes) == 50 {
			_, _, _, err := o.Txn().Txn(writes, nil)
			require.NoError(t, err)
			writes = nil
		}
	}
	for i := range 1000 {
		signals = append(signals, o.store.Watch(t.Context(), name(i)))
	}
	await := func(i int) {
		select {
		case <-signals[i]:
		case <-time.After(time.Minute):
			require.FailNow(t, "no signal", name(i))
		}
	}
	drain := func() (woken int) {
		for _, signal := range signals {
			select {
			case <-signal:
				woken++
			default:
			}
		}
		return woken
	}
	// A watch opens by waking everyone. That is over once a second signal has come.
	await(0)
	o.put(name(0), "1")
	await(0)
	drain()

	for i, edit := range map[int]func(string){
		123: func(name string) { o.put(name, "1") },
		456: func(name string) { o.put(name+":policies/items/p", "1") },
		789: func(name string) { o.delete(name) },
	} {
		edit(name(i))
		await(i)
		assert.Less(t, drain(), 10)
	}
}
