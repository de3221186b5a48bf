// Package dmaap describes the topics and feeds of DMaaP, and those who use them.
package dmaap

import (
	"context"
	"errors"
)

// ErrTaken refuses to create a topic or feed whose name is in use.
var ErrTaken = errors.New("the name is taken")

// Controller provisions DMaaP. Its errors are classified by package fault.
type Controller interface {
	// Target names the system, for the undo log.
	Target() string
	// Find returns the channels that ref matches, with their members.
	Find(ctx context.Context, ref Ref) ([]Channel, error)
	// Create makes a channel. If the name is in use it returns ErrTaken, or with UseExisting that channel.
	Create(ctx context.Context, spec Spec) (Channel, error)
	// Delete removes a channel along with all of its members. It may find nothing there.
	Delete(ctx context.Context, channel Channel) error
	// Join adds a member, even if there is one just like it.
	Join(ctx context.Context, channel Channel, member Member) (Member, error)
	// Leave removes a member. It may find nothing there.
	Leave(ctx context.Context, channel Channel, member Member) error
	// CentralLocation names a location at which feeds can be bridged.
	CentralLocation(ctx context.Context) (string, error)
}

// Kind tells topics from feeds.
type Kind string

// A topic carries events through Message Router, and a feed files through Data Router.
const (
	Topic Kind = "topic"
	Feed  Kind = "feed"
)

// Ref picks out channels: by ID if it has one, and otherwise by Name.
type Ref struct {
	Kind Kind   `json:"kind"`
	ID   string `json:"id,omitempty"`
	Name string `json:"name,omitempty"`
	// Version is a feed's. Without it, every version matches.
	Version string `json:"version,omitempty"`
}

// Matches reports whether r picks out the channel.
func (r Ref) Matches(c Channel) bool {
	switch {
	case r.Kind != c.Kind:
		return false
	case r.ID != "":
		return r.ID == c.ID
	case r.Kind == Topic:
		return r.Name == c.Name || r.Name == c.ID
	}
	return r.Name == c.Name && (r.Version == "" || r.Version == c.Version)
}

// Spec is a channel to be made.
type Spec struct {
	Ref
	Description string
	UseExisting bool
	// These are a topic's.
	Transactions    bool
	ReplicationCase string
	GlobalURL       string
	// Classification is a feed's.
	Classification string
}

// Channel is a topic or a feed. A topic's ID is its fully qualified name.
type Channel struct {
	Ref
	Description string
	// These are a feed's.
	PublishURL string
	LogURL     string
	// Members leaves out the publishers that the system adds because a feed must have one.
	Members []Member
}

// Direction says what a member does with its channel.
type Direction string

// The two directions.
const (
	Publisher  Direction = "publisher"
	Subscriber Direction = "subscriber"
)

// Member is a topic's client, or a feed's publisher or subscriber.
type Member struct {
	ID string
	// Direction is empty for a client that both publishes and subscribes, or does neither.
	Direction Direction
	Location  string
	// These are a client's. The system fills in TopicURL.
	Role     string
	TopicURL string
	// These are for feeds. Password is sent, and never read back.
	Username string
	Password string
	// These are for a feed's subscribers.
	DeliveryURL string
	Decompress  bool
	Privileged  bool
}
