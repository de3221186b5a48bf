package cli

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/wire"
)

const driftHeader = "DEPLOYMENT,NODE,OBJECT,PROBLEM,AGE,DETAIL"

func driftCommand() *cobra.Command {
	return withPages(command{
		use: "drift [ID]", short: "Check now whether a deployment has drifted, or list the drift last found in all",
		long:     "With an id, it exits with 0 only if all is as recorded.",
		examples: []string{"drift tca", "drift"}, args: []completer{deploymentIDs()}, optional: 1,
		run: func(ctx context.Context, s *session, args []string) error {
			if len(args) == 0 {
				return list(ctx, s, collection{path: route("drift"), member: "drift"}, driftHeader, driftRow)
			}
			return s.checkDrift(ctx, args[0])
		},
	}.build(), 0)
}

func (s *session) checkDrift(ctx context.Context, id string) error {
	var report wire.DriftReport
	if err := s.api.Do(ctx, http.MethodPost, route("deployments", id, "drift", "check"), struct{}{}, &report); err != nil {
		return err
	}
	if report.NextAfter != "" {
		rest, _, err := fetch[wire.Drift](ctx, s, collection{path: route("deployments", id, "drift"), member: "drift", query: url.Values{"after": {report.NextAfter}}})
		if err != nil {
			return err
		}
		report.Drift, report.NextAfter = append(report.Drift, rest...), ""
	}
	err := s.show(report, func() {
		s.out.table(driftHeader, each(report.Drift, driftRow))
		s.out.printf("%s", when(len(report.Drift) == 0, id+" has not drifted.\n"))
	})
	switch {
	case err != nil || len(report.Drift) == 0:
		return err
	case slices.ContainsFunc(report.Drift, func(d wire.Drift) bool { return d.Problem != "unknown" }):
		return fmt.Errorf("%s has drifted; repair it with: %s", id, s.suggest("heal", id))
	}
	return fmt.Errorf("not all of %s could be checked", id)
}

func driftRow(d wire.Drift) []string {
	return []string{d.DeploymentID, d.Node, d.Object, d.Problem, age(d.Since), d.Detail}
}
