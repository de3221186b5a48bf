// Package telemetry names what a piece of work is about, in the same words in
// every log line and span. Its subpackages export metrics and traces.
package telemetry

import (
	"context"
	"iter"
	"strings"
	"sync/atomic"

	"github.com/google/uuid"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"
)

// IDs tie log lines and spans to one another. Any may be empty.
type IDs struct{ Request, Deployment, Operation string }

// OfWorkflow reads the id of an operation's workflow, or of a child of that. Any other gives no IDs.
func OfWorkflow(workflowID string) IDs {
	parts := strings.SplitN(workflowID, ":", 4)
	if len(parts) < 3 || uuid.Validate(parts[2]) != nil {
		return IDs{}
	}
	return IDs{Deployment: parts[0], Operation: parts[2]}
}

// All yields the ids that are known, each with its key.
func (ids IDs) All() iter.Seq2[string, string] {
	return func(yield func(key, id string) bool) {
		for _, pair := range [][2]string{{"request_id", ids.Request}, {"deployment", ids.Deployment}, {"operation", ids.Operation}} {
			if pair[1] != "" && !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}

// Pairs returns the ids as arguments for a logger, with that of the trace if ctx is in one.
func (ids IDs) Pairs(ctx context.Context) (pairs []any) {
	for key, id := range ids.All() {
		pairs = append(pairs, key, id)
	}
	if span := trace.SpanContextFromContext(ctx); span.IsValid() {
		pairs = append(pairs, "trace_id", span.TraceID().String())
	}
	return pairs
}

// Label puts the ids on the span of ctx, if there is one.
func (ids IDs) Label(ctx context.Context) {
	if span := trace.SpanFromContext(ctx); span.IsRecording() {
		for key, id := range ids.All() {
			span.SetAttributes(attribute.String(key, id))
		}
	}
}

type notesKey struct{}

// WithNotes begins a request, of which more may become known as it is handled.
func WithNotes(ctx context.Context, ids IDs) context.Context {
	notes := new(atomic.Pointer[IDs])
	notes.Store(&ids)
	return context.WithValue(ctx, notesKey{}, notes)
}

// Note tells the request's own log line and span which operation it has led to.
func Note(ctx context.Context, deployment, operation string) {
	if notes, ok := ctx.Value(notesKey{}).(*atomic.Pointer[IDs]); ok {
		notes.Store(&IDs{Request: notes.Load().Request, Deployment: deployment, Operation: operation})
	}
}

// Noted returns what is known of the request so far.
func Noted(ctx context.Context) IDs {
	if notes, ok := ctx.Value(notesKey{}).(*atomic.Pointer[IDs]); ok {
		return *notes.Load()
	}
	return IDs{}
}
