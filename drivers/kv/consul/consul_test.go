package consul_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"testing"

	"github.com/hashicorp/consul/api"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/internal/conformance"
	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/kv/consul"
	"github.com/loopwright/loopwright/tests/testbed/consultest"
)

func TestConformance(t *testing.T) {
	address := consultest.Start(t)
	conformance.KV(t, func(t *testing.T) conformance.KVSubject {
		o := operate(t, address)
		o.clear()
		return conformance.KVSubject{Store: o.store, Put: o.put, Delete: o.delete, Dump: o.dump}
	})
}

func open(t *testing.T, options consul.Options) *consul.Store {
	t.Helper()
	store, err := consul.New(options)
	require.NoError(t, err)
	return store
}

// operator looks at a Consul through HashiCorp's client, and through the store.
type operator struct {
	*api.Client
	t       *testing.T
	address string
	store   *consul.Store
}

func operate(t *testing.T, address string) operator {
	client, err := api.NewClient(&api.Config{Address: address})
	require.NoError(t, err)
	return operator{Client: client, t: t, address: address, store: open(t, consul.Options{Address: address})}
}

func (o operator) put(key, value string) {
	_, err := o.KV().Put(&api.KVPair{Key: key, Value: []byte(value)}, nil)
	require.NoError(o.t, err)
}

func (o operator) delete(key string) {
	_, err := o.KV().Delete(key, nil)
	require.NoError(o.t, err)
}

func (o operator) clear() {
	_, err := o.KV().DeleteTree("", nil)
	require.NoError(o.t, err)
}

func (o operator) dump() map[string]string {
	pairs, _, err := o.KV().List("", nil)
	require.NoError(o.t, err)
	keys := map[string]string{}
	for _, pair := range pairs {
		keys[pair.Key] = string(pair.Value)
	}
	return keys
}

func (o operator) keys() []string { return slices.Sorted(maps.Keys(o.dump())) }

func (o operator) read() kv.Snapshot {
	snapshot, err := o.store.Read(o.t.Context(), "tca")
	require.NoError(o.t, err)
	return snapshot
}

// interrupted runs use on a store that is held after its nth call, with that
// call done and its reply not yet sent. The reply is lost unless meanwhile
// returns true. The result is false if use made fewer calls.
func (o operator) interrupted(n int, use func(*consul.Store), meanwhile func() bool) bool {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: o.address})
	reached, resume := make(chan struct{}), make(chan bool)
	calls := make(chan int, 1)
	calls <- 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		call := <-calls + 1
		calls <- call
		if call != n {
			proxy.ServeHTTP(w, r)
			return
		}
		reply := httptest.NewRecorder()
		r.Header.Del("Expect")
		proxy.ServeHTTP(reply, r)
		close(reached)
		if !<-resume {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(reply.Code)
		_, _ = reply.Body.WriteTo(w)
	}))
	defer server.Close()
	defer close(resume)

	store, done := open(o.t, consul.Options{Address: server.URL}), make(chan struct{})
	go func() {
		defer close(done)
		use(store)
	}()
	select {
	case <-done:
		return false
	case <-reached:
		resume <- meanwhile()
		<-done
		return true
	}
}
