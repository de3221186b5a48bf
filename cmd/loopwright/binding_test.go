package main

import (
	"fmt"
	"log/slog"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/tests/testbed/consultest"
)

// boundTo is a listener that only knows its address.
type boundTo struct {
	net.Listener
	ip   string
	port int
}

func (b boundTo) Addr() net.Addr { return &net.TCPAddr{IP: net.ParseIP(b.ip), Port: b.port} }

func TestWhereComponentsFindConfigBinding(t *testing.T) {
	everywhere := listeners{cbs: boundTo{ip: "0.0.0.0", port: 1}, cbsTLS: boundTo{ip: "0.0.0.0", port: 2}}
	for want, test := range map[string]struct {
		settings  config.Binding
		listeners listeners
	}{
		"127.0.0.1 127.0.0.1 10000 10443": {},
		"192.0.2.1 192.0.2.1 80 10443":    {settings: config.Binding{Advertise: "192.0.2.1", HTTPPort: 80}},
		"invalid IP 127.0.0.1 1 2":        {listeners: everywhere},
		"192.0.2.1 127.0.0.1 1 2":         {config.Binding{Advertise: "192.0.2.1"}, everywhere},
		"192.0.2.1 192.0.2.1 80 443":      {config.Binding{Advertise: "192.0.2.1", HTTPPort: 80, HTTPSPort: 443}, everywhere},
		"192.0.2.2 192.0.2.2 0 2":         {listeners: listeners{cbsTLS: boundTo{ip: "192.0.2.2", port: 2}}},
	} {
		b := locateBinding(test.settings, &test.listeners)
		assert.Equal(t, want, fmt.Sprint(b.advertised, b.local, b.httpPort, b.tlsPort))
	}
}

func TestOnlyALoneServerWithdraws(t *testing.T) {
	s, log := siteWith(t, "consul: {address: %q}", consultest.Start(t)), slog.New(slog.DiscardHandler)
	require.NoError(t, s.addKeys())
	listed := func() string {
		address, err := s.KV.Locate(t.Context(), "config_binding_service")
		require.NoError(t, err)
		return address
	}
	var group errgroup.Group
	t.Cleanup(func() { assert.NoError(t, group.Wait()) })
	cbs := locateBinding(config.Binding{}, &listeners{})

	announce(t.Context(), &group, s, cbs, "", log)
	assert.Empty(t, listed())
	cbs.announced, cbs.shared = true, true
	announce(t.Context(), &group, s, cbs, "", log)
	withdraw(t.Context(), s, cbs, log)
	assert.Equal(t, "127.0.0.1:10000", listed())
	cbs.shared = false
	withdraw(t.Context(), s, cbs, log)
	assert.Empty(t, listed())
}
