package policy

import "context"

// Notice says that a policy is worth looking at again. It holds no content, and
// may arrive late, twice, out of order or never.
type Notice struct {
	ID string
	// Version is the one that was loaded or removed, or "" if the sender did not say.
	Version string
	Removed bool
}

// Source is a connection on which an engine sends notices.
type Source interface {
	// Name says what is listened to. It holds no credentials.
	Name() string

	// Listen makes one connection and serves it until it breaks, the listener
	// fails or ctx ends. It always returns an error; the caller reconnects.
	Listen(ctx context.Context, listener Listener) error
}

// Listener is called by a Source, from one goroutine at a time.
type Listener interface {
	// Connected says that changes may have gone unannounced until now, and that no later one will.
	// It is called when a connection is made, and again after a message that could not be understood.
	Connected(ctx context.Context) error
	// Heard takes the notices of one message, its removals first. Those that
	// waited for a connection may come before its Connected.
	Heard(ctx context.Context, notices ...Notice) error
}
