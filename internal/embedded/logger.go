package embedded

import (
	"log/slog"
	"os"
	"sync/atomic"

	"go.temporal.io/server/common/log/tag"
)

// logger passes on the server's errors. Below that level it has much to say
// that an operator of Loopwright cannot act on.
type logger struct {
	to    *slog.Logger
	muted atomic.Bool
}

func (*logger) Debug(string, ...tag.Tag) {}
func (*logger) Info(string, ...tag.Tag)  {}
func (*logger) Warn(string, ...tag.Tag)  {}

func (l *logger) Error(message string, tags ...tag.Tag) {
	if !l.muted.Load() {
		l.write(message, tags)
	}
}

func (l *logger) DPanic(message string, tags ...tag.Tag) { l.write(message, tags) }

func (l *logger) Panic(message string, tags ...tag.Tag) {
	l.write(message, tags)
	panic(message)
}

// Fatal must not return: the server counts on that.
func (l *logger) Fatal(message string, tags ...tag.Tag) {
	l.write(message, tags)
	os.Exit(1)
}

func (l *logger) write(message string, tags []tag.Tag) {
	attributes := make([]any, len(tags))
	for i, t := range tags {
		attributes[i] = slog.Any(t.Key(), t.Value())
	}
	l.to.Error(message, attributes...)
}
