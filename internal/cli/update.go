package cli

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/apiclient"
	"github.com/loopwright/loopwright/internal/wire"
)

func updateCommand() *cobra.Command {
	cmd := withYes(withOrder(command{
		use: "update ID [FILE | --type TYPE]", aliases: []string{"upgrade"}, short: "Change a deployment's inputs or blueprint in place",
		long:     "It shows the difference node by node, and touches only that. Inputs that are not named stay as they are.\nAn update that fails returns to the present revision.",
		examples: []string{"update tca --input threshold=90", "update tca tca.yaml --dry-run", "update tca --type tca:4 --unset replicas"},
		args:     []completer{deploymentIDs(), nil}, optional: 1, run: update,
	}.build()))
	cmd.Flags().StringSlice("unset", nil, "`names` of inputs that go back to their defaults")
	cmd.Flags().Bool("reset", false, "first forget the present inputs, and what scale and set image have set")
	completeFlag(cmd, "unset", inputNames(""))
	return cmd
}

func update(ctx context.Context, s *session, args []string) error {
	id, files := args[0], args[1:]
	if err := s.checkSource(files, false); err != nil {
		return err
	}
	d, err := s.deployment(ctx, id)
	if err != nil {
		return err
	}
	// It only says how to read --input, and may have been deleted since the install.
	present, err := s.serviceType(ctx, d.ServiceTypeID)
	if err != nil && apiclient.Status(err) == 0 {
		return err
	}
	return s.withType(ctx, id, files, present, func(t wire.ServiceType, inputs map[string]any) error {
		for _, name := range s.repeated("unset") {
			if inputs[name] != nil {
				return Usagef("input %s is both given and unset", name)
			}
			inputs[name] = nil
		}
		request := wire.Update{Inputs: inputs, Reset: s.isSet("reset")}
		if len(files) > 0 || s.flag("type") != "" {
			request.ServiceTypeID = t.ID
		}
		return s.revise(ctx, id, "update", &request, &request.Consent)
	})
}

func rollbackCommand() *cobra.Command {
	return withYes(withDryRun(withDetach(command{
		use: "rollback ID [REVISION]", short: "Return a deployment to an earlier revision",
		long:     "Without a revision, it takes the last that was in place before the present one. loopwright revisions lists them.",
		examples: []string{"rollback tca", "rollback tca 2 --dry-run"}, args: []completer{deploymentIDs(), revisionNumbers}, optional: 1,
		run: func(ctx context.Context, s *session, args []string) error {
			var request wire.Rollback
			if len(args) > 1 {
				number, err := strconv.Atoi(args[1])
				if err != nil || number < 1 {
					return Usagef("the revision must be a number from 1, not %q", args[1])
				}
				request.Revision = number
			}
			return s.revise(ctx, args[0], "rollback", &request, &request.Consent)
		},
	}.build())))
}

func withAllowDestroy(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Bool("allow-destroy", false, "let the repair of a degraded deployment replace what holds data")
	return cmd
}

func healCommand() *cobra.Command {
	return withAllowDestroy(withDetach(command{
		use: "heal ID", short: "Repair what has drifted from a deployment's revision",
		examples: []string{"heal tca"}, args: []completer{deploymentIDs()},
		run: func(ctx context.Context, s *session, args []string) error {
			return s.repair(ctx, route("deployments", args[0], "heal"))
		},
	}.build()))
}

func (s *session) repair(ctx context.Context, path string) error {
	err := s.begin(ctx, http.MethodPost, path, wire.Consent{Destroy: s.isSet("allow-destroy")}, outcome{})
	if apiclient.Status(err) == http.StatusConflict && strings.Contains(err.Error(), "allow_destroy") {
		return fmt.Errorf("%w (here, that is --allow-destroy)", err)
	}
	return err
}

// revise shows what a request would do, and then sends it for the revision that was shown. consent is part of request.
func (s *session) revise(ctx context.Context, id, verb string, request any, consent *wire.Consent) error {
	var difference wire.Difference
	if err := s.api.Do(ctx, http.MethodPost, route("deployments", id, verb, "preview"), request, &difference); err != nil {
		return err
	}
	result := outcome{Difference: &difference}
	switch {
	case !difference.Changed:
		s.log.warn(difference.Warnings)
		return s.show(result, func() { s.out.printf("Nothing to change: %s stays at revision %d.\n", id, difference.FromRevision) })
	case s.isSet("dry-run"):
		s.log.warn(difference.Warnings)
		return s.show(result, func() { s.out.difference(id, difference) })
	}
	s.log.difference(id, difference)
	if difference.Destroys {
		if err := s.confirm(ctx, "change "+id+" and lose data"); err != nil {
			return err
		}
	}
	*consent = wire.Consent{From: difference.FromRevision, Destroy: difference.Destroys}
	return s.begin(ctx, http.MethodPost, route("deployments", id, verb), request, result)
}
