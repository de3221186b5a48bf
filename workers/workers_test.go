package workers

import (
	"context"
	"log/slog"
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

type noSteps struct{}

func (noSteps) Register(worker.ActivityRegistry) {}

// stopOn ends a context once the log says something.
type stopOn struct {
	text string
	stop func()
}

func (s stopOn) Write(line []byte) (int, error) {
	if strings.Contains(string(line), s.text) {
		s.stop()
	}
	return len(line), nil
}

func TestAPoolThatCannotStartIsTriedAgain(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	refusing := grpc.NewServer(grpc.UnknownServiceHandler(func(any, grpc.ServerStream) error { return status.Error(codes.FailedPrecondition, "not yet") }))
	go func() { _ = refusing.Serve(listener) }()
	defer refusing.Stop()
	temporal, err := client.NewLazyClient(client.Options{HostPort: listener.Addr().String(), Logger: Logger(slog.New(slog.DiscardHandler))})
	require.NoError(t, err)
	defer temporal.Close()

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	log := slog.New(slog.NewTextHandler(stopOn{"could not start the workers of pool ssh; trying again", stop}, nil))
	assert.NoError(t, Run(ctx, temporal, noSteps{}, Options{Pools: []string{"ssh"}}, log))
	assert.Error(t, ctx.Err(), "it ran until it was stopped")
}
