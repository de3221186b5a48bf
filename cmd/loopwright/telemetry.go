package main

import (
	"context"
	"io"
	"log/slog"

	"github.com/gin-gonic/gin"
	"go.temporal.io/sdk/client"

	"github.com/loopwright/loopwright/apiserver"
	"github.com/loopwright/loopwright/internal/config"
)

func newLogger(out io.Writer, _ config.Telemetry) *slog.Logger {
	return slog.New(slog.NewTextHandler(out, nil))
}

// instruments are a process's metrics and traces.
type instruments struct{}

func (s *server) startTelemetry(context.Context) (instruments, error) { return instruments{}, nil }

func (instruments) instrument(*client.Options)    {}
func (instruments) middleware() []gin.HandlerFunc { return nil }
func (instruments) Close()                        {}

func (s *server) healthRoutes() []apiserver.Part { return nil }

// checks names the systems that this process depends on.
func (s *server) checks() map[string]func(context.Context) error {
	return map[string]func(context.Context) error{
		"store": s.store.Ping, "inventory": s.site.Inventory.Ping, "key_value_store": s.site.KV.Ping,
		"temporal": func(ctx context.Context) error {
			_, err := s.temporal.client.CheckHealth(ctx, nil)
			return err
		},
	}
}
