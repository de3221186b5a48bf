package dmaap

import "context"

// Lister is a Controller that can show all that it has.
type Lister interface {
	// Channels returns every topic and feed, whoever made it, with its members.
	Channels(ctx context.Context) ([]Channel, error)
}
