// Package sampletca is a small threshold-crossing analytics (TCA) component. It
// uses only the standard library, so that it builds quickly into a test image.
package sampletca

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	firstRetry    = 100 * time.Millisecond
	rereadEvery   = 2 * time.Second
	shutdownGrace = time.Second
)

// Run serves until ctx ends, and then returns nil.
func Run(ctx context.Context, getenv func(string) string, log io.Writer) error {
	source, err := discover(getenv)
	if err != nil {
		return err
	}
	defer source.client.CloseIdleConnections()
	a := &analyzer{name: getenv("HOSTNAME"), source: source, log: slog.New(slog.NewTextHandler(log, nil))}

	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	server := &http.Server{Handler: a.routes(), ReadTimeout: 30 * time.Second, WriteTimeout: time.Minute}
	defer stop(ctx, server)

	addresses := listenAddresses(getenv("PORT"))
	failed := make(chan error, len(addresses))
	for _, address := range addresses {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
		if err != nil {
			return fmt.Errorf("%w; set PORT to a free port", err)
		}
		a.log.Info("listening", "address", listener.Addr().String())
		running.Go(func() { failed <- server.Serve(listener) })
	}
	running.Go(func() { a.follow(ctx) })
	select {
	case <-ctx.Done():
		return nil
	case err := <-failed:
		return err
	}
}

// listenAddresses gives a container the ports of both generations of ONAP's TCA,
// so that their blueprints can run this program instead.
func listenAddresses(port string) []string {
	if port != "" {
		return []string{net.JoinHostPort("127.0.0.1", port)}
	}
	return []string{":9091", ":11011"}
}

func stop(ctx context.Context, server *http.Server) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		_ = server.Close()
	}
}

// follow keeps the settings current, and tries more often until it first has them.
func (a *analyzer) follow(ctx context.Context) {
	var last binding
	for pause := firstRetry; ; pause = min(2*pause, rereadEvery) {
		asked := time.Now()
		fetched, err := a.source.fetch(ctx, last)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			a.report(err.Error())
		} else {
			a.adopt(settingsOf(fetched))
			pause = rereadEvery
		}
		// The pause counts from the request, so one that was held is followed at once by the next.
		next := asked.Add(pause)
		if fetched.etag != "" && fetched.etag != last.etag {
			next = asked.Add(firstRetry)
		}
		last = fetched // after a failure it has no ETag, so the next request is not held
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Until(next)):
		}
	}
}
