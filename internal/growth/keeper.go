package growth

import (
	"cmp"
	"context"
	"fmt"

	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/store"
)

// Keeper accepts changes to the installation's own deployments.
type Keeper struct {
	Desk   *admission.Desk
	Fleet  *fleet.Fleet
	Source Source
}

func refuse(reason admission.Reason, format string, args ...any) error {
	return &admission.RefusalError{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// own is one of the installation's deployments, as the store has it.
type own struct {
	store.Deployment
	Machines
	Role
	last store.Operation
}

// find returns store.ErrNotFound also for an install that failed and left nothing.
func (k Keeper) find(ctx context.Context, id string) (found own, err error) {
	records := k.Desk.Store
	if found.Deployment, err = records.Deployment(ctx, id); err != nil {
		return own{}, err
	} else if found.State == store.Undone {
		return own{}, store.ErrNotFound
	}
	machine, machineErr := records.Node(ctx, found.Incarnation, machineNode)
	program, programErr := records.Node(ctx, found.Incarnation, programNode)
	found.last, err = records.LastOperation(ctx, id)
	if err := cmp.Or(machineErr, programErr, err); err != nil {
		return own{}, err
	}
	decoded, _ := nodes.DecodeMachine(machine) // it passed at install
	found.Machines = Machines{Cloud: decoded.Cloud, Template: decoded.Template, Count: machine.Instances}
	found.Role, err = RoleOf(program)
	return found, err
}
