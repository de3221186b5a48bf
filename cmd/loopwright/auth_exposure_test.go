package main

import (
	"bytes"
	"log/slog"
	"net"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/config"
)

// unbound has an address, and no socket.
type unbound struct {
	net.Listener
	address string
}

func (u unbound) Addr() net.Addr { return net.TCPAddrFromAddrPort(netip.MustParseAddrPort(u.address)) }

func TestListenersBeyondLoopbackNeedAuthentication(t *testing.T) {
	all := func(address string) *listeners {
		l := unbound{address: address}
		return &listeners{api: l, ui: l, temporal: l, cbs: l, cbsTLS: l}
	}
	for _, address := range []string{"127.0.0.1:1", "127.8.0.1:1", "[::1]:1", "[::ffff:127.0.0.1]:1"} {
		require.NoError(t, all(address).unprotected(config.Config{}), address)
	}
	for _, address := range []string{"0.0.0.0:1", "[::]:1", "192.0.2.1:1"} {
		l := all(address)
		err := l.unprotected(config.Config{})
		for _, flag := range []string{"--listen", "--ui-listen", "--temporal-listen", "--insecure-no-auth"} {
			require.ErrorContains(t, err, flag)
		}
		assert.NotContains(t, err.Error(), "cbs")
		require.ErrorContains(t, l.unprotected(config.Config{Auth: &config.Auth{}}), "tls.client_ca_file")
		require.NoError(t, l.unprotected(config.Config{Auth: &config.Auth{}, TLS: &config.TLS{ClientCAFile: "ca.pem"}}))
	}
}

func TestChosenRisksAreLogged(t *testing.T) {
	warnings := func(address string, settings config.Config) string {
		var log bytes.Buffer
		(&listeners{api: unbound{address: address}}).warnOfExposure(settings, slog.New(slog.NewTextHandler(&log, nil)))
		return log.String()
	}
	assert.Contains(t, warnings("0.0.0.0:1", config.Config{}), "--insecure-no-auth")
	assert.Contains(t, warnings("0.0.0.0:1", config.Config{Auth: &config.Auth{}}), "unencrypted")
	assert.Empty(t, warnings("0.0.0.0:1", config.Config{Auth: &config.Auth{}, TLS: &config.TLS{}}))
	assert.Empty(t, warnings("127.0.0.1:1", config.Config{Auth: &config.Auth{}}))
}
