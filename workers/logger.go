package workers

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
)

// Logger adapts a logger for the Temporal SDK, which would report every step
// that an uninstall or a shutdown cancels as a failure.
func Logger(to *slog.Logger) log.Logger { return sdkLogger{to} }

type sdkLogger struct{ *slog.Logger }

func (l sdkLogger) Warn(message string, pairs ...any) {
	l.unlessCancelled(slog.LevelWarn, message, pairs)
}
func (l sdkLogger) Error(message string, pairs ...any) {
	l.unlessCancelled(slog.LevelError, message, pairs)
}

func (l sdkLogger) unlessCancelled(level slog.Level, message string, pairs []any) {
	cancelled := slices.ContainsFunc(pairs, func(value any) bool {
		err, _ := value.(error)
		return errors.Is(err, context.Canceled) || temporal.IsCanceledError(err)
	})
	if cancelled {
		level = slog.LevelDebug
	}
	l.Log(context.Background(), level, message, pairs...)
}
