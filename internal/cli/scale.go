package cli

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/wire"
)

func scaleCommand() *cobra.Command {
	cmd := withYes(withDryRun(withDetach(command{
		use: "scale ID [NODE] (--replicas N | --machines N)", short: "Set the replicas of a component, or the machines of a Compute node",
		long:     "NODE may be left out if the deployment has only one of that kind.",
		examples: []string{"scale tca --replicas 3", "scale web host --machines 2"}, args: []completer{deploymentIDs(), nodeNames}, optional: 1,
		run: func(ctx context.Context, s *session, args []string) error {
			if s.cmd.Flags().Changed("machines") {
				return s.scaleMachines(ctx, args[0], args[1:])
			}
			replicas, _ := strconv.Atoi(s.flag("replicas"))
			if replicas < 1 {
				return Usagef("--replicas must be 1 or more; to stop all, update the input that the blueprint takes them from")
			}
			return s.override(ctx, args[0], args[1:], wire.Override{Replicas: replicas})
		},
	}.build())))
	cmd.Flags().Int("replicas", 0, "`number` of replicas")
	cmd.Flags().Int("machines", 0, "`number` of machines")
	cmd.MarkFlagsOneRequired("replicas", "machines")
	cmd.MarkFlagsMutuallyExclusive("replicas", "machines")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "machines")
	return cmd
}

func setCommand() *cobra.Command {
	image := withYes(withDryRun(withDetach(command{
		use: "image ID [NODE] IMAGE", short: "Run a component from another image",
		long:     "NODE may be left out if the deployment has only one component.",
		examples: []string{"set image tca registry.example/tca:1.2", "set image ves collector registry.example/ves:2 --dry-run"},
		args:     []completer{deploymentIDs(), nodeNames, anything}, optional: 1,
		run: func(ctx context.Context, s *session, args []string) error {
			if node, image, paired := strings.Cut(args[1], "="); paired && len(args) == 2 { // as kubectl has it
				args = []string{args[0], node, image}
			}
			last := len(args) - 1
			return s.override(ctx, args[0], args[1:last], wire.Override{Image: args[last]})
		},
	}.build())))
	cmd := &cobra.Command{Use: "set", Short: "Set the image of a component", Example: image.Example}
	cmd.AddCommand(image)
	return cmd
}

func (s *session) override(ctx context.Context, id string, named []string, override wire.Override) error {
	d, err := s.deployment(ctx, id)
	if err != nil {
		return err
	}
	if len(named) == 0 && slices.ContainsFunc(d.Nodes, func(n wire.Node) bool { return n.Name == override.Image }) {
		return Usagef("%s is a node: give the image after it", override.Image)
	}
	node, err := pickNode(d, named, "component", each(d.Components, func(c wire.Component) string { return c.Node }))
	if err != nil {
		return err
	}
	request := wire.Update{Nodes: map[string]wire.Override{node: override}}
	return s.revise(ctx, id, "update", &request, &request.Consent)
}

// pickNode returns the node that was named, or else the only candidate.
func pickNode(d wire.Deployment, named []string, kind string, candidates []string) (string, error) {
	slices.Sort(candidates)
	switch candidates = slices.Compact(candidates); {
	case len(named) > 0:
		return named[0], nil
	case len(candidates) == 0:
		return "", fmt.Errorf("deployment %s is %s, and has no %s", d.ID, d.State, kind)
	case len(candidates) > 1:
		return "", Usagef("name one of the nodes of %s: %s", d.ID, strings.Join(candidates, ", "))
	}
	return candidates[0], nil
}

func (s *session) scaleMachines(ctx context.Context, id string, named []string) error {
	wanted, _ := strconv.Atoi(s.flag("machines"))
	if wanted < 0 {
		return Usagef("--machines cannot be negative")
	}
	d, err := s.deployment(ctx, id)
	if err != nil {
		return err
	}
	machines, _, err := fetch[machine](ctx, s, collection{path: route("machines"), member: "machines", query: url.Values{"deployment": {id}}})
	if err != nil {
		return err
	}
	node, err := pickNode(d, named, "machine", each(machines, func(m machine) string { return m.Node }))
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(d.Nodes, func(n wire.Node) bool { return n.Name == node }); i >= 0 && wanted < d.Nodes[i].Instances {
		if err := s.confirm(ctx, "release "+count(d.Nodes[i].Instances-wanted, "machine")+" of "+id); err != nil {
			return err
		}
	}
	var scaled struct {
		OperationID string `json:"operation_id"`
	}
	if err := s.api.Do(ctx, http.MethodPost, route("deployments", id, "nodes", node, "scale"), map[string]int{"instances": wanted}, &scaled); err != nil {
		return err
	} else if scaled.OperationID == "" {
		return s.follow(ctx, outcome{}, succeeded)
	}
	detail, err := s.operation(ctx, scaled.OperationID)
	if err != nil {
		return err
	}
	return s.follow(ctx, outcome{Operation: detail.Operation}, succeeded)
}
