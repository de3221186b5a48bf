package runtime

import "context"

// Preparer is a Runtime with slow work to do before Start, such as pulling an
// image. That work is free of Start's deadline, so it must make nothing that an undo would have to find.
type Preparer interface {
	Prepare(ctx context.Context, c Component) error
}

// Namer is a Runtime on which a component's address is known before it starts.
type Namer interface {
	// Address is the host:port that will reach the component's first port, or "" if it has none.
	Address(c Component) string
}

// Adviser is a Runtime that can say what of a component it will pass over.
type Adviser interface {
	Warnings(c Component) []string
}

// Renderer is a Runtime that can show what Start would create.
type Renderer interface {
	// Render returns values that encode as JSON, in the order of creation, for a
	// component that has passed Check. It makes no call.
	Render(c Component) []any
}
