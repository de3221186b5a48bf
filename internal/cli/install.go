package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/preview"
	"github.com/loopwright/loopwright/internal/wire"
)

var unfitForID = regexp.MustCompile(`[^A-Za-z0-9._-]+`)

func idFrom(name string) string { return strings.Trim(unfitForID.ReplaceAllString(name, "-"), ".-") }

func installCommand() *cobra.Command {
	cmd := withOrder(command{
		use: "install (FILE | --type TYPE)", short: "Install a blueprint, and follow it until it runs",
		long: "FILE is YAML, a CSAR, an unpacked CSAR, or - for standard input. It is registered as a service type under\n" +
			"its own name: an identical version is reused, and otherwise it becomes the next one.",
		examples: []string{"install tca.yaml --input replicas=2", "install --type tca:3 --id tca-east --inputs east.yaml", "install customer.csar --dry-run"},
		args:     []completer{nil}, optional: 1, run: install,
	}.build())
	filter(cmd, "id", "`id` of the deployment (default: the name of the file or type)", anything)
	return cmd
}

func install(ctx context.Context, s *session, files []string) error {
	if err := s.checkSource(files, true); err != nil {
		return err
	}
	id := s.flag("id")
	if len(files) > 0 {
		id = cmp.Or(id, idFrom(nameOf(files[0])))
	}
	if err := s.checkFree(ctx, id); err != nil {
		return err
	}
	if len(files) > 0 && s.isSet("dry-run") {
		return s.planFile(ctx, files[0])
	} else if len(files) > 0 && id == "" {
		return Usagef("give --id, since no id can be made of the file's name")
	}
	return s.withType(ctx, id, files, wire.ServiceType{}, func(t wire.ServiceType, inputs map[string]any) error {
		if s.isSet("dry-run") {
			return s.showPlan(s.previewer().PlanType(ctx, t.ID, inputs))
		}
		order := wire.Install{ID: cmp.Or(id, idFrom(t.Name)), ServiceTypeID: t.ID, Inputs: inputs}
		return s.begin(ctx, http.MethodPost, route("deployments"), order, outcome{})
	})
}

// checkFree comes before a file is registered, which would make it the newest version of its type. The server has the last word.
func (s *session) checkFree(ctx context.Context, id string) error {
	if id == "" {
		return nil
	} else if problem := admission.CheckID(id); problem != "" {
		return Usagef("%s", problem)
	}
	if d, _ := s.deployment(ctx, id); d.State == "installed" {
		return fmt.Errorf("deployment %s already exists: change it with %s, or give another --id", id, s.suggest("update", id))
	}
	return nil
}

// planFile registers nothing.
func (s *session) planFile(ctx context.Context, file string) error {
	given, err := s.readInputs(ctx, []string{file})
	if err != nil {
		return err
	}
	source, err := s.openSource(ctx, file)
	if err != nil {
		return err
	}
	inputs, err := given.values(declaredIn(source))
	if err != nil {
		return err
	}
	return s.showPlan(s.previewer().Plan(ctx, preview.Request{Source: source, Inputs: &blueprint.Inputs{Values: inputs}}))
}

// declaredIn returns nothing for a blueprint that does not compile here, which it may yet on the server.
func declaredIn(source blueprint.Source) []wire.Input {
	compiled, _, err := blueprint.Load(source)
	if err != nil {
		return nil
	}
	return each(compiled.Inputs(func(string) bool { return false }), func(input blueprint.Input) wire.Input { return wire.Input(input) })
}

func (s *session) showPlan(shown preview.Plan, err error) error {
	if err != nil {
		return err
	}
	defer Report(s.cmd, shown.Verdict)
	if !shown.Valid {
		return ErrReported
	}
	return s.show(shown, func() { s.out.printf("%s", shown.Text()) })
}

func uninstallCommand() *cobra.Command {
	return withYes(withDetach(command{
		use: "uninstall ID", short: "Remove a deployment and all that it created",
		examples: []string{"uninstall tca", "uninstall tca --yes --detach"}, args: []completer{deploymentIDs()},
		run: func(ctx context.Context, s *session, args []string) error {
			d, err := s.deployment(ctx, args[0])
			if err != nil {
				return err
			}
			if err := s.confirm(ctx, "uninstall "+d.ID+" and its "+count(len(d.Nodes), "node")); err != nil {
				return err
			}
			return s.begin(ctx, http.MethodDelete, route("deployments", d.ID), nil, outcome{})
		},
	}.build()))
}
