package kubernetes_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// serve answers with the body on the node's address, and returns the port.
func (f *fixture) serve(body string) int {
	listener, err := new(net.ListenConfig).Listen(f.ctx, "tcp", f.NodeIP.String()+":0")
	require.NoError(f.t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }),
	}}
	server.Start()
	f.t.Cleanup(server.Close)
	return listener.Addr().(*net.TCPAddr).Port
}

func TestPodsReachConfigBindingByName(t *testing.T) {
	f := newFixture(t)
	expose := func(httpPort, httpsPort int) {
		require.NoError(t, f.driver.ExposeConfigBinding(f.ctx, installation, f.NodeIP, httpPort, httpsPort))
	}
	expect := func(url, want string) {
		f.eventually(func(t *assert.CollectT) { assert.Equal(t, want, f.shell("timeout 2 wget -qO- "+url+" || true")) })
	}
	expose(f.serve("first"), f.serve("second port"))
	c := component("app")
	f.run(c)
	expect("$CBS_CONFIG_URL", "first")
	expect("http://$CONFIG_BINDING_SERVICE:10443", "second port")

	f.kubectl("patch", "service/config-binding-service", "--type=merge", "--patch", `{"spec": {"ports": [{"port": 1}]}}`)
	expose(f.serve("moved"), 0)
	expect("$CBS_CONFIG_URL", "moved")

	f.kubectl("delete", "service/config-binding-service", "--cascade=foreground")
	assert.Empty(t, f.objectsOf("endpointslices", "kubernetes.io/service-name=config-binding-service"))
	expose(f.serve("anew"), 0)
	expect("$CBS_CONFIG_URL", "anew")

	require.NoError(t, f.driver.Remove(f.ctx, c.Owner))
	assert.Equal(t, []string{"service/config-binding-service"}, f.objects("loopwright/installation"))
}

func TestExposingAgainWritesNothing(t *testing.T) {
	f := newFixture(t)
	var writes atomic.Int32
	driver := f.through(func(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
		if r.Method != http.MethodGet {
			writes.Add(1)
		}
		apiServer.ServeHTTP(w, r)
	})
	for range 3 {
		require.NoError(t, driver.ExposeConfigBinding(f.ctx, installation, f.NodeIP, 10000, 10443))
	}
	assert.EqualValues(t, 2, writes.Load())
}

func TestAnotherConfigBindingServiceIsLeftAlone(t *testing.T) {
	f := newFixture(t)
	expose := func(installation string, address netip.Addr) error {
		return f.driver.ExposeConfigBinding(f.ctx, installation, address, 10000, 10443)
	}
	f.kubectl("create", "service", "clusterip", "config-binding-service", "--tcp=10000")
	before := f.kubectl("get", "services", "--output=yaml")
	assertPermanent(t, expose(installation, f.NodeIP), "Service config-binding-service", "not created by Loopwright")
	assert.Equal(t, before, f.kubectl("get", "services", "--output=yaml"))

	f.kubectl("delete", "service/config-binding-service")
	require.NoError(t, expose(installation, f.NodeIP))
	assertPermanent(t, expose(strings.Repeat("f", 32), f.NodeIP), "another Loopwright installation")
	assertPermanent(t, expose(installation, netip.MustParseAddr("fd00:99::1")), "IPv6", "delete it")
}

func TestConfigBindingNeedsAnAddressThatPodsReach(t *testing.T) {
	for _, address := range []netip.Addr{{}, netip.IPv4Unspecified(), netip.IPv6Loopback(), netip.MustParseAddr("127.0.0.1")} {
		assertPermanent(t, offline(t).ExposeConfigBinding(t.Context(), installation, address, 10000, 10443), "pods cannot reach")
	}
}
