package cli

import (
	"context"
	"fmt"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/wire"
)

func adoptCommand() *cobra.Command {
	return withOrder(command{
		use: "adopt ID (FILE | --type TYPE)", short: "Take over a deployment that Cloudify installed, without restarting it",
		long:     "Give the id, blueprint and inputs that Cloudify had. It shows what it finds of each node first.",
		examples: []string{"adopt tca tca.yaml --inputs inputs.yaml --dry-run", "adopt tca --type tca:1 --input replicas=2"},
		args:     []completer{anything, nil}, optional: 1,
		run: func(ctx context.Context, s *session, args []string) error {
			id, files := args[0], args[1:]
			if err := s.checkSource(files, true); err != nil {
				return err
			}
			return s.withType(ctx, id, files, wire.ServiceType{}, func(t wire.ServiceType, inputs map[string]any) error {
				return s.adopt(ctx, wire.Adopt{ID: id, ServiceTypeID: t.ID, Inputs: inputs})
			})
		},
	}.build())
}

func (s *session) adopt(ctx context.Context, request wire.Adopt) error {
	var found whole[wire.AdoptionPreview]
	if err := s.api.Do(ctx, http.MethodPost, route("adoptions", "preview"), request, &found); err != nil {
		return err
	}
	if found.value.Adoptable && !s.isSet("dry-run") {
		s.log.adoption(found.value)
		return s.begin(ctx, http.MethodPost, route("adoptions"), request, outcome{})
	}
	if err := s.show(&found, func() { s.out.adoption(found.value) }); err != nil {
		return err
	}
	s.log.warn(found.value.Warnings)
	for _, problem := range found.value.Problems {
		s.log.printf("%s\n", oneLine(problem))
	}
	if !found.value.Adoptable {
		return fmt.Errorf("%s cannot be adopted", request.ID)
	}
	s.log.printf("%s can be adopted.\n", request.ID)
	return nil
}

func (h harmless) adoption(found wire.AdoptionPreview) {
	lines := func(what string, items []string) {
		for _, item := range items {
			h.printf("  %-9s  %s\n", what, oneLine(item))
		}
	}
	for _, n := range found.Nodes {
		h.printf("node %s\n", oneLine(n.Node))
		lines("component", n.Components)
		lines("object", n.Objects)
		lines("key", n.Keys)
		lines("differs", n.Differences)
	}
}

func disownCommand() *cobra.Command {
	return withYes(withDetach(command{
		use: "disown ID", short: "Forget a deployment and leave it running, as before an adoption",
		examples: []string{"disown tca"}, args: []completer{deploymentIDs()},
		run: func(ctx context.Context, s *session, args []string) error {
			d, err := s.deployment(ctx, args[0])
			if err != nil {
				return err
			}
			if err := s.confirm(ctx, "disown "+d.ID+", which then runs unmanaged"); err != nil {
				return err
			}
			return s.begin(ctx, http.MethodPost, route("deployments", d.ID, "disown"), struct{}{}, outcome{})
		},
	}.build()))
}
