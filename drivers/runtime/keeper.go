package runtime

import (
	"context"

	"github.com/loopwright/loopwright/drivers/drift"
)

// Keeper is a Runtime that looks after components once they have started.
type Keeper interface {
	// Apply makes the owner's objects what the component says: it creates what is missing,
	// corrects what differs, whoever changed it, and deletes what is no longer called for.
	// Replicas are replaced only if what they run with differs, so a change of their number
	// alone restarts none. It does not wait; an Await that follows returns only once every
	// replica is of the new make. It may be repeated, and refuses, as Start does.
	Apply(ctx context.Context, c Component) error

	// Inspect lists how the owner's objects differ from what Start or Apply made of the
	// component. It changes nothing, and finds nothing right after either has succeeded.
	Inspect(ctx context.Context, c Component) ([]drift.Finding, error)

	// Owned lists every component of an installation of which anything exists here.
	Owned(ctx context.Context, installation string) ([]Owned, error)
}

// Owned is what exists of one component. Its Owner has at least the ID and the Installation, which is all that Remove needs.
type Owned struct {
	Owner Owner
	// Objects are named as in a drift.Finding.
	Objects []string
}

// Adopter is a Runtime that can take over what Cloudify's plugin made, and hand it back.
type Adopter interface {
	// Discover finds the components that carry a Cloudify deployment's labels. It changes nothing.
	Discover(ctx context.Context, deploymentID string) ([]Foreign, error)

	// Compare lists, a line each, where a foreign component is not what c says. It changes nothing.
	Compare(ctx context.Context, c Component) ([]string, error)

	// Adopt makes c's owner that of the foreign component named c.Name, and restarts no replica.
	// Inspect then finds nothing, and Apply changes nothing, until c changes or someone edits the objects.
	// It may be repeated, and refuses a component that has another owner.
	Adopt(ctx context.Context, c Component) error

	// Disown takes the owner's marks off its objects, and restarts no replica. Finding none is no error.
	Disown(ctx context.Context, owner Owner) error
}

// Foreign is a component that Cloudify installed.
type Foreign struct {
	// Node and Instance are from its cfynode and cfynodeinstance labels.
	Node, Instance string
	// Name is its DNS name if it has one, and else its service component name.
	Name string
	// Image and Replicas are what it runs.
	Image    string
	Replicas int
	Objects  []string
	// OwnerID is set if some Loopwright has adopted it already.
	OwnerID string
}
