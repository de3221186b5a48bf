package cli

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/apiclient"
	"github.com/loopwright/loopwright/internal/wire"
)

const (
	recentOperations = 50
	sampleOperation  = "6f1c0a52-3b7e-4d19-9c44-0e5a8d2b7f31"
	operationHeader  = "OPERATION,DEPLOYMENT,KIND,STATUS,AGE,TOOK,CAUSE"
)

func operationsCommand() *cobra.Command {
	return group("operations", "operation", "List operations, and look into one", listOperationsCommand(), onOperation(command{
		use: "get", short: "Show an operation, and how far each node has come", examples: []string{"operations get tca", "operations get " + sampleOperation},
	}, func(ctx context.Context, s *session, o wire.Operation) error {
		return call(ctx, s, http.MethodGet, route("operations", o.ID), nil, s.out.operation)
	}))
}

// onOperation completes a command whose argument is an operation, or a deployment for its latest one.
func onOperation(c command, run func(context.Context, *session, wire.Operation) error) *cobra.Command {
	c.use += " (OPERATION | DEPLOYMENT)"
	c.long = strings.TrimSpace(c.long + "\nThe id of a deployment stands for its latest operation.")
	c.args = []completer{func(ctx context.Context, s *session, args []string) []string {
		return slices.Concat(deploymentIDs()(ctx, s, args), operationIDs()(ctx, s, args))
	}}
	c.run = func(ctx context.Context, s *session, args []string) error {
		o, err := s.findOperation(ctx, args[0])
		if err != nil {
			return err
		}
		return run(ctx, s, o)
	}
	return c.build()
}

func (s *session) findOperation(ctx context.Context, reference string) (wire.Operation, error) {
	detail, err := s.operation(ctx, reference)
	if apiclient.Status(err) != http.StatusNotFound {
		return detail.Operation, err
	}
	latest, _, err := fetch[wire.Operation](ctx, s, collection{path: route("operations"), member: "operations", query: url.Values{"deployment": {reference}}, limit: 1})
	if err != nil {
		return wire.Operation{}, err
	} else if len(latest) == 0 {
		return wire.Operation{}, fmt.Errorf("there is no operation or deployment %s; see %s", reference, s.suggest("operations", "list"))
	}
	return latest[0], nil
}

func listOperationsCommand() *cobra.Command {
	cmd := withPages(command{
		use: "list", short: "List operations, newest first", examples: []string{"operations list", "operations list --deployment tca --status failed"},
		run: func(ctx context.Context, s *session, _ []string) error {
			query := s.filters("deployment", "kind", "status")
			return list(ctx, s, collection{path: route("operations"), member: "operations", query: query}, operationHeader, operationRow)
		},
	}.build(), recentOperations)
	filter(cmd, "deployment", "show only those on one deployment `id`", deploymentIDs())
	choice(cmd, "kind", "install", "uninstall", "update", "rollback", "heal", "cleanup", "abandon", "adopt", "disown", "scale-out", "scale-in", "retire", "replace")
	choice(cmd, "status", processing, succeeded, failed)
	return cmd
}

func operationRow(o wire.Operation) []string {
	const maxCauseCells = 60
	return []string{o.ID, o.DeploymentID, o.Kind, o.Status, age(o.CreatedAt), took(o), fit(oneLine(o.Cause), maxCauseCells)}
}

func (s *session) operation(ctx context.Context, id string) (detail wire.OperationDetail, err error) {
	err = s.api.Get(ctx, route("operations", id), &detail)
	return detail, err
}

func (h harmless) operation(detail wire.OperationDetail) {
	o := detail.Operation
	h.facts("Operation", o.ID, "Deployment", o.DeploymentID, "Kind", o.Kind, "Status", o.Status, "Cause", o.Cause,
		"Waiting for", strings.Join(o.WaitingFor, ", "), "Requested by", o.RequestedBy, "Began", moment(o.CreatedAt), "Took", took(o), "Web UI", o.WorkflowURL)
	h.warn(o.Warnings)
	h.section("NODE,STATE,MESSAGE", each(detail.Nodes, func(n wire.NodeProgress) []string { return []string{n.Node, n.State, n.Message} }))
	h.section("LEFT IN PLACE,KIND,NODE,WHERE", each(detail.Abandoned, resourceRow))
}
