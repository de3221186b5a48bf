package cli

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/apiclient"
	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/wire"
)

const auditPoll = 300 * time.Millisecond

func auditCommand() *cobra.Command {
	cmd := withYes(command{
		use: "audit", short: "Compare the records with every outside system, and list what has leaked",
		long:     "It exits with 0 only if every system answered and no leak is left.",
		examples: []string{"audit", "audit --remove"}, run: audit,
	}.build())
	cmd.Flags().Bool("remove", false, "list the leaks, ask, and remove just those")
	return cmd
}

func audit(ctx context.Context, s *session, _ []string) error {
	found, err := s.runAudit(ctx, wire.AuditRequest{})
	if err != nil {
		return err
	}
	if leaked := leaks(found); len(leaked) > 0 && s.isSet("remove") {
		s.log.table(findingHeader, each(leaked, findingRow))
		if err := s.confirm(ctx, "remove "+count(len(leaked), "leaked object")); err != nil {
			return err
		}
		if found, err = s.runAudit(ctx, wire.AuditRequest{Remove: true, Only: each(leaked, func(f wire.Finding) string { return f.Key })}); err != nil {
			return err
		}
	}
	if err := s.show(found, func() { s.out.audit(found) }); err != nil {
		return err
	}
	switch left := len(leaks(found)); {
	case found.Status != succeeded:
		return fmt.Errorf("the audit failed%s", when(found.Cause != "", ": "+found.Cause))
	case left > 0:
		return fmt.Errorf("found %s%s", count(left, "leak"), when(!s.isSet("remove"), "; remove with: "+s.suggest("audit", "--remove")))
	}
	s.log.printf("No leaks.\n")
	return nil
}

// runAudit waits out any absence of the server.
func (s *session) runAudit(ctx context.Context, request wire.AuditRequest) (a wire.Audit, err error) {
	if err := s.api.Do(ctx, http.MethodPost, route("audits"), request, &a); err != nil {
		return a, err
	}
	s.log.printf("Audit %s\nWeb UI: %s\n", a.ID, a.WorkflowURL)
	for lost := false; a.Status == processing; {
		if err := clock.Sleep(ctx, auditPoll); err != nil {
			s.log.printf("\nDetached; the audit goes on. Its result will be at %s\n", a.StatusURL)
			return a, err
		}
		var now wire.Audit
		switch err := s.api.Get(ctx, route("audits", a.ID), &now); {
		case err == nil:
			a, lost = now, false
		case ctx.Err() == nil && !apiclient.Passing(err):
			return a, err
		case ctx.Err() == nil && !lost:
			lost = true
			s.log.printf("%s\n", reconnecting)
		}
	}
	return a, nil
}

func leaks(a wire.Audit) []wire.Finding {
	return slices.DeleteFunc(slices.Clone(a.Findings), func(f wire.Finding) bool { return f.Problem != "leaked" || f.Removed })
}

const findingHeader = "FINDING,SYSTEM,OBJECT,DEPLOYMENT,DETAIL"

func findingRow(f wire.Finding) []string {
	return []string{f.Problem + when(f.Removed, ", removed"), f.System, f.Object, f.DeploymentID, f.Detail}
}

func (h harmless) audit(a wire.Audit) {
	h.table("SYSTEM,STATUS,OBJECTS,DETAIL", each(a.Systems, func(system wire.AuditedSystem) []string {
		return []string{system.Name, system.Status, strconv.Itoa(system.Objects), system.Detail}
	}))
	h.section(findingHeader, each(a.Findings, findingRow))
}
