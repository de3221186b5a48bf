package growth

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/store"
)

const followInterval = 200 * time.Millisecond

// progress is an operation as /api/v1 shows it.
type progress struct {
	Operation struct {
		DeploymentID string       `json:"deployment_id"`
		Kind         store.Kind   `json:"kind"`
		Status       store.Status `json:"status"`
		Cause        string       `json:"cause"`
	} `json:"operation"`
	Events []store.Event `json:"events"`
}

// failedError is an operation that ended, and did not succeed.
type failedError struct{ message string }

func (e *failedError) Error() string { return e.message }

// follow prints an operation's events until it ends.
func follow(ctx context.Context, out io.Writer, read func(context.Context) (progress, error)) error {
	for shown := 0; ; {
		p, err := read(ctx)
		if err != nil {
			return err
		}
		o := p.Operation
		for ; shown < len(p.Events); shown++ {
			fmt.Fprintf(out, "%s: %s\n", o.DeploymentID, p.Events[shown].Message)
		}
		switch o.Status {
		case store.Succeeded:
			return nil
		case store.Failed:
			return &failedError{fmt.Sprintf("the %s of %s failed: %s", o.Kind, o.DeploymentID, o.Cause)}
		}
		if err := clock.Sleep(ctx, followInterval); err != nil {
			return err
		}
	}
}

func (k Keeper) follow(ctx context.Context, out io.Writer, id string) error {
	return follow(ctx, out, func(ctx context.Context) (p progress, err error) {
		o, err := k.Desk.Store.Operation(ctx, id)
		if err != nil {
			return p, err
		}
		p.Operation.DeploymentID, p.Operation.Kind, p.Operation.Status, p.Operation.Cause = o.DeploymentID, o.Kind, o.Status, o.Cause
		p.Events, err = k.Desk.Store.Events(ctx, id)
		return p, err
	})
}
