package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/wire"
)

func cancelCommand() *cobra.Command {
	return withDetach(onOperation(command{
		use: "cancel", short: "Have a running operation turn back, and undo what it did",
		examples: []string{"cancel tca", "cancel " + sampleOperation + " --detach"},
	}, cancel))
}

// cancel succeeds if the operation fails, as it then has turned back.
func cancel(ctx context.Context, s *session, o wire.Operation) error {
	var accepted wire.Accepted
	if err := s.api.Do(ctx, http.MethodPost, route("operations", o.ID, "cancel"), struct{}{}, &accepted); err != nil {
		return err
	}
	err := s.follow(ctx, outcome{Operation: accepted.Operation}, failed)
	if errors.Is(err, ErrReported) {
		return errors.New("it was too late to cancel")
	}
	return err
}

func retryCommand() *cobra.Command {
	return withAllowDestroy(withDetach(onOperation(command{
		use: "retry", short: "Start afresh a cleanup that is stuck, or the way back of a change",
		examples: []string{"retry tca", "retry " + sampleOperation},
	}, func(ctx context.Context, s *session, o wire.Operation) error {
		return s.repair(ctx, route("operations", o.ID, "retry"))
	})))
}

func abandonCommand() *cobra.Command {
	return withYes(withDetach(onOperation(command{
		use: "abandon", short: "Give up a cleanup that is stuck, and leave what remains in place",
		examples: []string{"abandon tca", "abandon " + sampleOperation + " --yes"},
	}, abandon)))
}

func abandon(ctx context.Context, s *session, o wire.Operation) error {
	d, err := s.deployment(ctx, o.DeploymentID)
	if err != nil {
		return err
	}
	cleanup, cleaning := runningCleanup(d)
	if !cleaning {
		return fmt.Errorf("deployment %s has no cleanup that is still trying, so there is nothing to abandon", d.ID)
	}
	heading, remains := "These would stay, with nothing to remove them:", d.Resources
	if d.State == "installed" { // the cleanup is about some nodes only
		detail, err := s.operation(ctx, cleanup.ID)
		if err != nil {
			return err
		}
		heading, remains = "The nodes that the cleanup works on hold:", slices.DeleteFunc(remains, func(r wire.Resource) bool {
			return !slices.ContainsFunc(detail.Nodes, func(n wire.NodeProgress) bool { return n.Node == r.Node })
		})
	}
	if !s.isSet("yes") {
		s.log.printf("%s\n", heading)
		s.log.table("RESOURCE,KIND,NODE,WHERE", each(remains, resourceRow))
	}
	if err := s.confirm(ctx, "abandon the cleanup of "+d.ID); err != nil {
		return err
	}
	return s.begin(ctx, http.MethodPost, route("operations", o.ID, "abandon"), struct{}{}, outcome{})
}
