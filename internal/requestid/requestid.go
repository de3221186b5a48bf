// Package requestid carries the id of the request that caused some work, so
// that calls to other ONAP systems can be traced back to it.
package requestid

import "context"

// The headers that ONAP systems send a request id in, newer first.
const (
	ONAPHeader  = "X-ONAP-RequestID"
	ECOMPHeader = "X-ECOMP-RequestID"
)

type key struct{}

// With returns a context that carries id.
func With(ctx context.Context, id string) context.Context {
	return context.WithValue(ctx, key{}, id)
}

// From returns the id that ctx carries, or "".
func From(ctx context.Context) string {
	id, _ := ctx.Value(key{}).(string)
	return id
}
