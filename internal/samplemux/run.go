// Package samplemux is a small multiplexer with its controller. Each tunnel is a
// VXLAN segment whose far end is a loopback: frames come back to their sender.
package samplemux

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
)

// setUpTime makes creating a tunnel a slow call.
const setUpTime = 300 * time.Millisecond

// Run serves on 127.0.0.1 until ctx ends, and then returns nil. It reads PORT and CAPACITY.
func Run(ctx context.Context, getenv func(string) string, log io.Writer) error {
	capacity, err := strconv.Atoi(getenv("CAPACITY"))
	if err != nil || capacity < 0 {
		return errors.New("set CAPACITY to the number of tunnels that there is room for")
	}
	var listen net.ListenConfig
	control, err := listen.Listen(ctx, "tcp", net.JoinHostPort("127.0.0.1", getenv("PORT")))
	if err != nil {
		return fmt.Errorf("%w; set PORT to a free port", err)
	}
	defer control.Close()
	frames, err := listen.ListenPacket(ctx, "udp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	tunnels := newTable(capacity, frames.LocalAddr().String(), setUpTime)
	server := &http.Server{Handler: routes(tunnels), ReadTimeout: 30 * time.Second, WriteTimeout: time.Minute}
	slog.New(slog.NewTextHandler(log, nil)).Info("listening", "controller", control.Addr().String(), "tunnels", tunnels.endpoint)

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return loopBack(frames, tunnels) })
	group.Go(func() error {
		if err := server.Serve(control); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	<-ctx.Done()
	return errors.Join(server.Close(), frames.Close(), group.Wait())
}
