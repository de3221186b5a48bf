package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"syscall"
	"time"

	"github.com/loopwright/loopwright/internal/config"
)

const (
	// DCAE's Python clients know config binding only at 10000, and at 10443 over HTTPS.
	standardCBSPort = 10000
	tlsPortOffset   = 443

	drainTimeout = 3 * time.Second
)

// listeners are bound before anything else starts, so that a taken port is the first thing reported.
// A worker has at most api, and there is no ui or temporal with an external Temporal.
type listeners struct {
	api, cbs, cbsTLS, ui, temporal net.Listener
}

func listen(ctx context.Context, flags serverFlags, settings config.Config) (*listeners, error) {
	componentsUseTLS := settings.ConfigBinding.ComponentsUseTLS
	var problems []error
	bind := func(flag, address string) net.Listener {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
		switch {
		case errors.Is(err, syscall.EADDRINUSE):
			problems = append(problems, fmt.Errorf("%s is already in use: stop what is there, or choose another address with %s", address, flag))
		case err != nil || address == "":
			problems = append(problems, fmt.Errorf("%s needs a host and port of this machine, such as 127.0.0.1:8080: %w", flag, cmp.Or(err, errors.New("it is empty"))))
		}
		return listener
	}
	l := &listeners{}
	if !flags.worker || flags.listen != "" {
		l.api = bind("--listen", flags.listen)
	}
	if !flags.worker {
		l.cbs = bind("--cbs-listen", flags.cbsListen)
	}
	if !flags.worker && settings.Temporal == nil {
		l.ui, l.temporal = bind("--ui-listen", flags.uiListen), bind("--temporal-listen", flags.temporalListen)
	}
	if !flags.worker && flags.cbsTLSListen != "" {
		l.cbsTLS = bind("--cbs-tls-listen", flags.cbsTLSListen)
	} else if l.cbs != nil {
		// The same at every start, since running components hold it. Where none can, any port will do.
		cbs := addressOf(l.cbs)
		beside := net.JoinHostPort(cbs.Addr().String(), strconv.Itoa(int(cbs.Port())+tlsPortOffset))
		if l.cbsTLS = bind("--cbs-tls-listen", beside); l.cbsTLS == nil && !componentsUseTLS && cbs.Port() != standardCBSPort {
			problems = problems[:len(problems)-1]
			l.cbsTLS = bind("--cbs-tls-listen", netip.AddrPortFrom(cbs.Addr(), 0).String())
		}
	}
	if len(problems) > 0 {
		l.Close()
		return nil, errors.Join(problems...)
	}
	return l, nil
}

func (l *listeners) Close() {
	for _, listener := range []net.Listener{l.api, l.cbs, l.cbsTLS, l.ui, l.temporal} {
		if listener != nil {
			_ = listener.Close() // most are closed already, by their servers
		}
	}
}

func addressOf(listener net.Listener) netip.AddrPort {
	address := listener.Addr().(*net.TCPAddr).AddrPort()
	return netip.AddrPortFrom(address.Addr().Unmap(), address.Port())
}

// localAddress is where a program on this machine reaches a listener.
func localAddress(listener net.Listener) netip.AddrPort {
	address := addressOf(listener)
	if address.Addr().IsUnspecified() {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), address.Port())
	}
	return address
}

func (l *listeners) url(listener net.Listener) string {
	if listener == nil {
		return ""
	}
	return "http://" + localAddress(listener).String()
}

// attributes says for the log what is listening where.
func (l *listeners) attributes() []any {
	var attributes []any
	names := []string{"api", "config_binding", "config_binding_tls", "ui"}
	for i, listener := range []net.Listener{l.api, l.cbs, l.cbsTLS, l.ui} {
		if listener != nil {
			attributes = append(attributes, names[i], listener.Addr())
		}
	}
	return attributes
}

// serveHTTP serves until ctx ends, and then lets requests finish for a moment.
func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       2 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelInfo),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return fmt.Errorf("serve on %s: %w", listener.Addr(), err)
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		return server.Close()
	}
	return nil
}
