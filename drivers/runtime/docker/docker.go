// Package docker runs components as containers on one Docker engine.
package docker

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/moby/moby/client"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/text"
)

const (
	targetPrefix = "docker:"
	// callTimeout bounds a single call within Prepare or Await, which have no deadline.
	callTimeout = 30 * time.Second
)

// Options say which engine to use. Nothing is taken from the environment.
type Options struct {
	// Address is unix:///path or tcp://host:port.
	Address string
	// Dial, if set, makes every connection to the engine, as through a tunnel. Address must then
	// be a socket, and Name and Advertise be set. Its connections should have CloseWrite.
	Dial func(context.Context) (net.Conn, error)
	// Name stands for the engine in its Target and in errors. It defaults to Address.
	Name string
	// TLS is nil for a socket, and for plain TCP.
	TLS *tls.Config
	// Advertise is the host at which published ports are reached. It defaults to
	// that of a tcp address, and to 127.0.0.1 for a socket.
	Advertise string
	// Logins are by the registry's host, as image names spell it. Docker Hub is docker.io.
	Logins map[string]Login
	// Discovery has config binding's IP address as its Host, or "" if that is not decided yet.
	Discovery runtime.Discovery
	// CACertificate is config binding's CA in PEM. If set, it is copied into each container.
	CACertificate []byte
}

// Login is an account at a registry.
type Login struct {
	Username string
	Password string
}

// Runtime is one engine. It is a runtime.Runtime, Keeper, Preparer, Adviser, Renderer and Executor.
type Runtime struct {
	options Options
	engine  *client.Client
}

// New makes no call. The API version is negotiated at the first one.
func New(o Options) (*Runtime, error) {
	address, err := url.Parse(o.Address)
	if err != nil || address.User != nil {
		return nil, errAddress
	}
	var endpoint, host string
	switch {
	case address.Scheme == "unix" && address.Host == "" && address.Path != "":
		endpoint, host = address.Path, "127.0.0.1"
	case address.Scheme == "tcp" && address.Hostname() != "" && address.Port() != "":
		endpoint, host = address.Host, address.Hostname()
	default:
		return nil, errAddress
	}
	if o.Dial == nil {
		o.Dial = func(ctx context.Context) (net.Conn, error) {
			return (&net.Dialer{Timeout: callTimeout}).DialContext(ctx, address.Scheme, endpoint)
		}
	} else if address.Scheme != "unix" || o.TLS != nil || o.Name == "" || o.Advertise == "" {
		// With TLS, the client would dial around the tunnel for a command's streams. The defaults would name this machine.
		return nil, errors.New("a Docker engine behind a dialer needs a unix:// address, no TLS, a name and a host to advertise")
	}
	o.Name, o.Advertise = cmp.Or(o.Name, o.Address), cmp.Or(o.Advertise, host)
	o.CACertificate = text.TrimBOM(o.CACertificate)

	// The client's own transport would follow proxy variables.
	transport := &http.Transport{
		DialContext:         func(ctx context.Context, _, _ string) (net.Conn, error) { return o.Dial(ctx) },
		TLSClientConfig:     o.TLS,
		TLSHandshakeTimeout: callTimeout,
		MaxIdleConnsPerHost: 8,
		IdleConnTimeout:     30 * time.Second,
	}
	engine, err := client.New(client.WithHost(o.Address), client.WithHTTPClient(&http.Client{Transport: transport, CheckRedirect: client.CheckRedirect}))
	if err != nil {
		return nil, fmt.Errorf("prepare a client for %s: %w", o.Address, err)
	}
	return &Runtime{options: o, engine: engine}, nil
}

var errAddress = errors.New("the address of a Docker engine must be unix:///path/to/socket or tcp://host:port")

// Target is "docker:" and the engine's Name.
func (r *Runtime) Target() string { return targetPrefix + r.options.Name }

// Close drops the idle connections. The Runtime stays usable.
func (r *Runtime) Close() error { return r.engine.Close() }

// Fleet is any number of engines that differ only in their host.
type Fleet struct {
	Port int
	// Options apply to every engine, except for Address, Name and Advertise.
	Options Options
}

// At returns the engine on a host.
func (f Fleet) At(host string) (runtime.Runtime, error) {
	f.Options.Address, f.Options.Name, f.Options.Advertise = "tcp://"+net.JoinHostPort(host, fmt.Sprint(f.Port)), "", ""
	engine, err := New(f.Options)
	if err != nil {
		return nil, err
	}
	return engine, nil
}

// Recall returns the engine that had a Target, if At could have returned it.
func (f Fleet) Recall(target string) (runtime.Runtime, bool) {
	host, _, err := net.SplitHostPort(strings.TrimPrefix(target, targetPrefix+"tcp://"))
	if err != nil {
		return nil, false
	}
	engine, err := f.At(host)
	if err != nil || engine.Target() != target {
		return nil, false
	}
	return engine, true
}
