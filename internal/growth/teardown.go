package growth

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/google/uuid"

	"github.com/loopwright/loopwright/internal/requestid"
	"github.com/loopwright/loopwright/internal/store"
)

// Teardown says how to take an installation down.
type Teardown struct {
	Out io.Writer
	// Confirm is told what is about to go. Its error stops the teardown before anything has.
	Confirm func(doomed string) error
	// Force releases a controller whatever it may still hold.
	Force bool
}

// Teardown empties the controller that Bootstrap started, and then releases its machine. It goes on where an earlier call was cut off.
func (k Keeper) Teardown(ctx context.Context, t Teardown) error {
	found, err := k.find(ctx, controllerID)
	if errors.Is(err, store.ErrNotFound) {
		return k.Source.Credentials.discard()
	} else if err != nil {
		return err
	}
	doomed := fmt.Sprintf("  the controller on template %s of cloud %s, with its data\n", found.Template, found.Cloud)
	if k.mayHoldAnything(ctx, found) {
		err = k.empty(ctx, t, found, doomed)
	} else {
		err = t.Confirm(doomed)
	}
	if err != nil {
		return err
	}
	o, err := k.Desk.Uninstall(requestid.With(ctx, uuid.NewString()), controllerID)
	if _, gone := k.find(ctx, controllerID); err != nil && errors.Is(gone, store.ErrNotFound) {
		return k.Source.Credentials.discard() // an earlier run's uninstall has ended in the meantime
	} else if err != nil {
		return err
	}
	if err := k.follow(ctx, t.Out, o.ID); err != nil {
		return err
	}
	return k.Source.Credentials.discard()
}

// mayHoldAnything is false for a controller that never came to answer, and for one that an earlier teardown has dealt with.
func (k Keeper) mayHoldAnything(ctx context.Context, controller own) bool {
	if controller.State == store.Installing {
		_, err := k.checkOn(ctx, controller)
		return err == nil
	}
	return controller.State == store.Installed
}

func (k Keeper) empty(ctx context.Context, t Teardown, controller own, doomed string) error {
	const unknown = "  every application, worker and machine that it has started, of which only it has the record\n"
	var held Holdings
	client, err := k.clientOf(ctx, controller)
	if err == nil {
		held, err = client.Holdings(ctx)
	}
	if err != nil {
		if err := t.weigh(ctx, err, unknown); err != nil {
			return err
		}
		return t.Confirm(doomed)
	}
	if err := t.Confirm(held.String() + doomed); err != nil {
		return err
	}
	obstacle := client.Empty(ctx, t.Out)
	if obstacle == nil {
		return nil
	}
	if held, err = client.Holdings(ctx); err != nil {
		return t.weigh(ctx, obstacle, unknown)
	}
	return t.weigh(ctx, obstacle, held.String())
}

// weigh returns nil if the teardown is to go on in spite of an obstacle.
func (t Teardown) weigh(ctx context.Context, obstacle error, leaking string) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if !t.Force {
		return fmt.Errorf("%w\nThe controller is kept, since releasing it would leak:\n%s\nMend that and run this again, or give --force",
			obstacle, strings.TrimSuffix(leaking, "\n"))
	}
	fmt.Fprintf(t.Out, "Going on by --force, although %v\nThis may be left behind:\n%s", obstacle, leaking)
	return nil
}
