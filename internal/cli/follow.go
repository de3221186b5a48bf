package cli

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/apiclient"
	"github.com/loopwright/loopwright/internal/wire"
)

const (
	processing = "processing"
	succeeded  = "succeeded"
	failed     = "failed"
)

// outcome is the JSON of a command that begins or follows an operation.
type outcome struct {
	// Operation is absent if there was nothing to do.
	Operation  wire.Operation   `json:"operation,omitzero"`
	Difference *wire.Difference `json:"difference,omitempty"`
	Outputs    map[string]any   `json:"outputs,omitempty"`
	Abandoned  []wire.Resource  `json:"abandoned,omitempty"`
}

func withDetach(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolP("detach", "d", false, "print the operation's id and return, instead of following it")
	return cmd
}

// begin sends a request for an operation, and follows that.
func (s *session) begin(ctx context.Context, method, path string, body any, result outcome) error {
	var accepted wire.Accepted
	if err := s.api.Do(ctx, method, path, body, &accepted); err != nil {
		if ctx.Err() != nil {
			s.log.printf("\nThe server may have accepted the request. See: %s\n", s.suggest("operations", "list"))
		}
		return err
	}
	result.Operation = accepted.Operation
	return s.follow(ctx, result, succeeded)
}

// follow shows an operation to its end, and fails unless that has the wanted status.
func (s *session) follow(ctx context.Context, result outcome, wanted string) error {
	o := result.Operation
	if o.ID == "" {
		return s.show(result, func() { s.out.printf("Nothing to change.\n") })
	}
	s.log.printf("Operation %s: %s %s\nWeb UI: %s\n", o.ID, o.Kind, o.DeploymentID, o.WorkflowURL)
	s.log.warn(o.Warnings)
	resume := s.suggest("watch", o.ID)
	if s.isSet("detach") {
		s.log.printf("Follow it with: %s\n", resume)
		return s.show(result, func() { s.out.printf("%s\n", o.ID) })
	}
	view := newView(s.log)
	ended, err := s.api.Follow(ctx, o.ID, view)
	view.Close()
	if err != nil {
		s.log.printf("\nDetached; the %s goes on. Resume watching with: %s\n", o.Kind, resume)
		return errors.Join(err, s.show(result, func() {}))
	}
	s.log.warn(slices.DeleteFunc(slices.Clone(ended.Warnings), func(w string) bool { return slices.Contains(o.Warnings, w) }))
	result.Operation = ended
	return s.conclude(ctx, result, wanted)
}

func (s *session) conclude(ctx context.Context, result outcome, wanted string) error {
	o := result.Operation
	if o.Status == failed {
		s.log.printf("The %s of %s %s: %s\n", o.Kind, o.DeploymentID, cmp.Or(when(wanted == failed, "has turned back"), failed), o.Cause)
		s.advise(ctx, o)
	} else if err := s.gather(ctx, &result); err != nil {
		s.log.warn([]string{"cannot read what came of it: " + err.Error()})
	}
	err := s.show(result, func() {
		if o.Status == succeeded {
			s.out.printf("The %s of %s succeeded in %s.%s\n", o.Kind, o.DeploymentID, took(o), when(o.Revision > 1, " It is at revision "+literal(o.Revision)+"."))
			s.out.section("OUTPUT,VALUE", valueRows(result.Outputs))
			s.out.section("LEFT IN PLACE,KIND,NODE,WHERE", each(result.Abandoned, resourceRow))
		}
	})
	if err == nil && o.Status != wanted {
		return ErrReported
	}
	return err
}

// gather adds what an operation that succeeded has produced.
func (s *session) gather(ctx context.Context, result *outcome) (err error) {
	switch o := result.Operation; o.Kind {
	case "install", "update", "rollback", "adopt":
		if result.Outputs, err = s.outputs(ctx, o.DeploymentID); apiclient.Status(err) == http.StatusNotFound {
			return nil // it has been uninstalled since
		}
	case "abandon":
		var detail wire.OperationDetail
		detail, err = s.operation(ctx, o.ID)
		result.Abandoned = detail.Abandoned
	}
	return err
}

// advise says where a failure has left the deployment, and what to do next.
func (s *session) advise(ctx context.Context, o wire.Operation) {
	d, err := s.deployment(ctx, o.DeploymentID)
	cleanup, cleaning := runningCleanup(d)
	switch {
	case cleaning:
		s.log.printf("A cleanup goes on until the rest is removed.\n")
		s.log.facts("Follow it", s.suggest("watch", cleanup.ID), "Start it afresh", s.suggest("retry", cleanup.ID),
			"Give it up", s.suggest("abandon", cleanup.ID))
	case d.Health == "degraded":
		s.log.printf("%s is degraded: the change could be neither finished nor undone. Mend the cause, then run: %s\n", d.ID, s.suggest("heal", d.ID))
	case d.Busy != "":
		s.log.printf("%s is now busy with another operation (%s).\n", d.ID, d.Busy)
	case d.State == "installed":
		s.log.printf("%s is at revision %d.\n", d.ID, d.Revision)
	case o.Kind == "install" && (d.State == failed || apiclient.Status(err) == http.StatusNotFound):
		s.log.printf("It is undone, and can be installed again.\n")
	}
	s.log.printf("Every step: %s\n", s.suggest("events", o.ID))
}

func runningCleanup(d wire.Deployment) (wire.Operation, bool) {
	for _, o := range d.Operations {
		if o.Kind == "cleanup" && o.Status == processing {
			return o, true
		}
	}
	return wire.Operation{}, false
}

func took(o wire.Operation) string {
	if o.FinishedAt.IsZero() {
		return ""
	}
	return o.FinishedAt.Sub(o.CreatedAt).Round(100 * time.Millisecond).String()
}
