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

	"github.com/loopwright/loopwright/internal/cli"
	"github.com/loopwright/loopwright/internal/config"
)

const (
	// DCAE's Python clients know config binding only at 10000, and at 10443 over HTTPS.
	standardCBSPort = 10000
	tlsPortOffset   = 443

	// listenerOff, as --cbs-listen, leaves config binding only its HTTPS listener.
	listenerOff  = "off"
	needsAddress = "needs a host and port of this machine, such as 127.0.0.1:8080"

	drainTimeout = 3 * time.Second
)

// listeners are bound before anything else starts, so that a taken port is the first thing reported.
// A worker has at most api, and there is no ui or temporal with an external Temporal.
type listeners struct {
	api, cbs, cbsTLS, ui, temporal net.Listener
	// secure is set if api and ui speak HTTPS.
	secure bool
}

func listen(ctx context.Context, flags serverFlags, settings config.Config) (*listeners, error) {
	l, b := &listeners{secure: settings.TLS != nil}, &binder{}
	if !flags.worker || flags.listen != "" {
		l.api = b.bind(ctx, "--listen", flags.listen)
	}
	if !flags.worker {
		l.cbs, l.cbsTLS = b.bindConfigBinding(ctx, flags, settings.ConfigBinding)
	}
	if !flags.worker && settings.Temporal == nil {
		l.ui, l.temporal = b.bind(ctx, "--ui-listen", flags.uiListen), b.bind(ctx, "--temporal-listen", flags.temporalListen)
	}
	if !flags.noAuth {
		b.problems = append(b.problems, l.unprotected(settings))
	}
	if err := errors.Join(b.problems...); err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// binder collects the problems of all listeners, so that they are reported at once.
type binder struct{ problems []error }

func (b *binder) bind(ctx context.Context, flag, address string) net.Listener {
	if address == "" {
		b.problems = append(b.problems, cli.Usagef("%s %s: it is empty", flag, needsAddress))
		return nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		b.problems = append(b.problems, fmt.Errorf("%s is already in use: stop what is there, or choose another address with %s", address, flag))
	} else if _, malformed := errors.AsType[*net.AddrError](err); malformed {
		b.problems = append(b.problems, cli.Usagef("%s %s: %w", flag, needsAddress, err))
	} else if err != nil {
		b.problems = append(b.problems, fmt.Errorf("%s %s: %w", flag, needsAddress, err))
	}
	return listener
}

func (b *binder) bindConfigBinding(ctx context.Context, flags serverFlags, settings config.Binding) (plain, secure net.Listener) {
	const secureFlag = "--cbs-tls-listen"
	if flags.cbsListen == listenerOff {
		if !settings.ComponentsUseTLS {
			b.problems = append(b.problems, errors.New("--cbs-listen off leaves components only HTTPS: set config_binding.components_use_tls"))
		}
		return nil, b.bind(ctx, secureFlag, cmp.Or(flags.cbsTLSListen, "127.0.0.1:"+strconv.Itoa(standardCBSPort+tlsPortOffset)))
	}
	plain = b.bind(ctx, "--cbs-listen", flags.cbsListen)
	if flags.cbsTLSListen != "" {
		return plain, b.bind(ctx, secureFlag, flags.cbsTLSListen)
	} else if plain == nil {
		return nil, nil
	}
	// The same at every start, since running components hold it. Where none can, any port will do.
	at := addressOf(plain)
	beside := net.JoinHostPort(at.Addr().String(), strconv.Itoa(int(at.Port())+tlsPortOffset))
	if secure = b.bind(ctx, secureFlag, beside); secure == nil && !settings.ComponentsUseTLS && at.Port() != standardCBSPort {
		b.problems = b.problems[:len(b.problems)-1]
		secure = b.bind(ctx, secureFlag, netip.AddrPortFrom(at.Addr(), 0).String())
	}
	return plain, secure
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
	if listener == l.cbsTLS || l.secure && listener != l.cbs {
		return "https://" + localAddress(listener).String()
	}
	return "http://" + localAddress(listener).String()
}

// attributes says for the log what is listening where.
func (l *listeners) attributes() []any {
	var attributes []any
	names := []string{"api", "config_binding", "config_binding_tls", "ui"}
	for i, listener := range []net.Listener{l.api, l.cbs, l.cbsTLS, l.ui} {
		if listener != nil {
			attributes = append(attributes, names[i], listener.Addr().String())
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
