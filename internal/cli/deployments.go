package cli

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/wire"
)

func deploymentsCommand() *cobra.Command {
	listing := withPages(command{
		use: "list", short: "List deployments", examples: []string{"deployments list", "deployments list --search tca --health drifted"}, run: listDeployments,
	}.build(), 0)
	filter(listing, "search", "show only those whose id holds this `text`", anything)
	filter(listing, "type", "show only those of one service `type`: ID, NAME or NAME:VERSION", typeNames())
	choice(listing, "state", "installing", "installed", "uninstalling", "undoing", failed)
	choice(listing, "health", "ok", "drifted", "degraded")
	return group("deployments", "deployment", "List deployments, and look into one", listing, command{
		use: "get ID", short: "Show a deployment's nodes, components, outputs and latest operations",
		examples: []string{"deployments get tca"}, args: []completer{deploymentIDs()},
		run: func(ctx context.Context, s *session, args []string) error {
			return call(ctx, s, http.MethodGet, route("deployments", args[0]), nil, func(d wire.Deployment) { s.out.deployment(d, s.typeLabels(ctx)) })
		},
	}.build(), command{
		use: "config ID", short: "Show a deployment's inputs, and its components' images, replicas and configuration",
		examples: []string{"deployments config tca"}, args: []completer{deploymentIDs()},
		run: func(ctx context.Context, s *session, args []string) error {
			return call(ctx, s, http.MethodGet, route("deployments", args[0], "configuration"), nil, s.out.configuration)
		},
	}.build())
}

func (s *session) deployment(ctx context.Context, id string) (d wire.Deployment, err error) {
	err = s.api.Get(ctx, route("deployments", id), &d)
	return d, err
}

func listDeployments(ctx context.Context, s *session, _ []string) error {
	query := s.filters("search", "state", "health")
	if reference := s.flag("type"); reference != "" {
		t, err := s.findType(ctx, reference)
		if err != nil {
			return err
		}
		query.Set("service_type_id", t.ID)
	}
	labelOf := s.typeLabels(ctx)
	return list(ctx, s, collection{path: route("deployments"), member: "deployments", query: query}, "ID,TYPE,STATE,HEALTH,REVISION,BUSY,AGE",
		func(d wire.DeploymentSummary) []string {
			return []string{d.ID, labelOf(d.ServiceTypeID), d.State, d.Health, strconv.Itoa(d.Revision), d.Busy, age(d.CreatedAt)}
		})
}

func (h harmless) deployment(d wire.Deployment, labelOf func(string) string) {
	h.facts("Deployment", d.ID, "Type", labelOf(d.ServiceTypeID), "State", d.State, "Health", d.Health,
		"Revision", strconv.Itoa(d.Revision), "Busy with", d.Busy, "Created", moment(d.CreatedAt))
	h.section("NODE,TYPE,INSTANCES,STATE,MESSAGE", each(d.Nodes, func(n wire.Node) []string {
		return []string{n.Name, n.Type, strconv.Itoa(n.Instances), n.State, n.Message}
	}))
	h.section("COMPONENT,NODE,ADDRESSES", each(d.Components, func(c wire.Component) []string {
		return []string{c.Name, c.Node, strings.Join(c.Addresses, " ")}
	}))
	h.section("RESOURCE,KIND,NODE,WHERE", each(d.Resources, resourceRow))
	h.section("OUTPUT,VALUE", valueRows(d.Outputs))
	h.section(operationHeader, each(d.Operations, operationRow))
}

func resourceRow(r wire.Resource) []string { return []string{r.Name, r.Kind, r.Node, r.Target} }

func (h harmless) configuration(c wire.Configuration) {
	h.table("INPUT,VALUE", valueRows(c.Inputs))
	for i, component := range c.Components {
		h.printf("%s", when(i > 0 || len(c.Inputs) > 0, "\n"))
		policies := each(component.Policies, func(p wire.HeldPolicy) string {
			return p.ID + when(p.Version != "", " version "+p.Version) + when(!p.Current, " (behind)")
		})
		h.facts("Component", component.Name, "Node", component.Node, "Image", component.Image,
			"Replicas", strconv.Itoa(component.Replicas), "Policies", strings.Join(policies, ", "))
		if len(component.Configuration) > 0 {
			served, _ := encodeJSON(component.Configuration, "  ") // it came as JSON
			h.printf("%s\n", served)
		}
	}
}

func (s *session) outputs(ctx context.Context, id string) (map[string]any, error) {
	var reply wire.Outputs
	err := s.api.Get(ctx, route("deployments", id, "outputs"), &reply)
	return reply.Outputs, err
}

func outputsCommand() *cobra.Command {
	return command{
		use: "outputs ID [NAME]", short: "Show a deployment's outputs, or the bare value of one",
		examples: []string{"outputs tca", "outputs tca component"}, args: []completer{deploymentIDs(), outputNames}, optional: 1, run: showOutputs,
	}.build()
}

func showOutputs(ctx context.Context, s *session, args []string) error {
	outputs, err := s.outputs(ctx, args[0])
	if err != nil {
		return err
	}
	if len(args) == 1 {
		return s.show(wire.Outputs{Outputs: outputs}, func() {
			s.log.printf("%s", when(len(outputs) == 0, "No outputs found.\n"))
			s.out.table("OUTPUT,VALUE", valueRows(outputs))
		})
	}
	value, found := outputs[args[1]]
	if !found {
		return fmt.Errorf("deployment %s has no output %s; see %s", args[0], args[1], s.suggest("outputs", args[0]))
	}
	if _, is := terminal(s.out.raw); !is && !s.json { // a script gets the value as it is
		_, err := io.WriteString(s.out.raw, bare(value)+"\n")
		return err
	}
	return s.show(value, func() { s.out.printf("%s\n", bare(value)) })
}

func revisionsOf(id string) collection {
	return collection{path: route("deployments", id, "revisions"), member: "revisions"}
}

func revisionsCommand() *cobra.Command {
	return withPages(command{
		use: "revisions ID", aliases: []string{"history"}, short: "List a deployment's revisions, newest first",
		examples: []string{"revisions tca"}, args: []completer{deploymentIDs()},
		run: func(ctx context.Context, s *session, args []string) error {
			labelOf := s.typeLabels(ctx)
			return list(ctx, s, revisionsOf(args[0]), "REVISION,STATUS,TYPE,BY,AGE,SUMMARY", func(r wire.Revision) []string {
				return []string{strconv.Itoa(r.Number), r.Status, labelOf(r.ServiceTypeID), r.RequestedBy, age(r.CreatedAt), r.Summary}
			})
		},
	}.build(), 0)
}
