package workers

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"

	"github.com/loopwright/loopwright/internal/telemetry"
)

// sdkStepFailure is the SDK's line for any failed step. Identify writes one that knows more.
const sdkStepFailure = "Activity error."

// Logger adapts a logger for the Temporal SDK, and so for workflows and steps. It gives their lines
// the keys that all others have. What an uninstall or a shutdown cancels is not reported as a failure.
func Logger(to *slog.Logger) log.Logger { return sdkLogger{to} }

type sdkLogger struct{ to *slog.Logger }

func (l sdkLogger) Debug(message string, pairs ...any) { l.log(slog.LevelDebug, message, pairs) }
func (l sdkLogger) Info(message string, pairs ...any)  { l.log(slog.LevelInfo, message, pairs) }
func (l sdkLogger) Warn(message string, pairs ...any)  { l.log(slog.LevelWarn, message, pairs) }
func (l sdkLogger) Error(message string, pairs ...any) { l.log(slog.LevelError, message, pairs) }

func (l sdkLogger) log(level slog.Level, message string, pairs []any) {
	if message == sdkStepFailure || slices.ContainsFunc(pairs, isCancellation) {
		level = slog.LevelDebug
	}
	if ctx := context.Background(); l.to.Enabled(ctx, level) {
		l.to.LogAttrs(ctx, level, message, inOurWords(pairs)...)
	}
}

func isCancellation(value any) bool {
	err, _ := value.(error)
	return errors.Is(err, context.Canceled) || temporal.IsCanceledError(err)
}

// inOurWords leaves each key once, with its last value: the SDK repeats some.
func inOurWords(pairs []any) (attributes []slog.Attr) {
	set := func(a slog.Attr) {
		attributes = append(slices.DeleteFunc(attributes, func(earlier slog.Attr) bool { return earlier.Key == a.Key }), a)
	}
	for _, a := range slog.Group("", pairs...).Value.Group() {
		if a.Key = ourKey(a.Key); a.Key != "" {
			set(a)
		}
		if a.Key == "workflow" {
			for key, id := range telemetry.OfWorkflow(a.Value.String()).All() {
				set(slog.String(key, id))
			}
		}
	}
	return attributes
}

// ourKey returns "" for what would only make each line longer.
func ourKey(key string) string {
	switch key {
	case "Namespace", "WorkerID", "BuildID", "WorkflowType", "RunID", "ActivityID", "SpanID":
		return ""
	case "WorkflowID":
		return "workflow"
	case "TaskQueue":
		return "pool"
	case "ActivityType":
		return "step"
	case "Attempt":
		return "attempt"
	case "TraceID":
		return "trace_id"
	case "Error":
		return "error"
	}
	return key
}
