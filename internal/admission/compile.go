package admission

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/servicetypes"
	"github.com/loopwright/loopwright/internal/store"
)

func (d *Desk) blueprint(ctx context.Context, order Order) (inventory.Blueprint, error) {
	source, err := d.Inventory.Blueprint(ctx, order.ServiceTypeID)
	switch {
	case errors.Is(err, inventory.ErrNotFound):
		return source, refuse(Unknown, "No service type with ID %s", order.ServiceTypeID)
	case err == nil && source.Deactivated:
		return source, refuse(Deactivated, "Service type %s is deactivated: register it again, or choose another", order.ServiceTypeID)
	}
	return source, asRefusal(err)
}

// compiled is a service type's blueprint, ready for inputs.
type compiled struct {
	*blueprint.Blueprint
	name     string
	warnings blueprint.Problems
	// whole is the source as it is stored.
	whole string
}

func (c compiled) declares(input string) bool {
	return slices.ContainsFunc(c.Inputs(func(string) bool { return false }), func(i blueprint.Input) bool { return i.Name == input })
}

func (d *Desk) compile(ctx context.Context, typeID string, source inventory.Blueprint) (compiled, error) {
	imports := d.Catalog().Imports()
	c, err := load(typeID, blueprint.Source{File: source.TypeName, Content: []byte(source.Template), Catalog: imports.Finder(ctx)})
	if err == nil {
		c.whole, err = imports.Whole(source.Template)
	}
	return c, err
}

func load(typeID string, source blueprint.Source) (compiled, error) {
	loaded, warnings, err := blueprint.Load(source)
	if _, invalid := errors.AsType[blueprint.Problems](err); invalid {
		return compiled{}, refuse(Invalid, "The blueprint of service type %s is not valid: %v", typeID, err)
	}
	return compiled{Blueprint: loaded, name: source.File, warnings: warnings}, asRefusal(err)
}

// plan works out a new deployment.
func (d *Desk) plan(ctx context.Context, order Order, source inventory.Blueprint) (store.NewDeployment, error) {
	c, err := d.compile(ctx, order.ServiceTypeID, source)
	if err != nil {
		return store.NewDeployment{}, err
	}
	deployment, err := d.bind(order, store.NewIncarnation(), c)
	if err == nil {
		err = d.review(ctx, &deployment, c.name)
	}
	return deployment, err
}

// bind applies an order's inputs to its blueprint.
func (d *Desk) bind(order Order, incarnation string, c compiled) (store.NewDeployment, error) {
	seal := func(value any) string { return d.Secrets.SealInput(incarnation, value) }
	planned, inputWarnings, err := c.PlanSealed(order.Inputs, blueprint.Secrecy{Covers: d.Settings.Secrets.InputRule(), Seal: seal})
	if err != nil {
		return store.NewDeployment{}, refuse(Invalid, "The inputs do not fit the blueprint: %v", err)
	}
	if len(planned.Nodes) == 0 {
		return store.NewDeployment{}, refuse(Invalid, "Service type %s is no service: %s", order.ServiceTypeID, servicetypes.OnlyTypes)
	}
	warnings := slices.Clone(order.Warnings)
	for _, warning := range slices.Concat(inputWarnings, c.warnings) {
		warnings = append(warnings, warning.String())
	}
	// All are sealed, since JSON text or an input that the blueprint ignores may hold a secret too.
	inputs := make(map[string]any, len(order.Inputs))
	for name, value := range order.Inputs {
		inputs[name] = seal(value)
	}
	return store.NewDeployment{
		ID: order.DeploymentID, Incarnation: incarnation, ServiceTypeID: order.ServiceTypeID,
		Blueprint: c.whole, Inputs: inputs, Plan: planned, Warnings: warnings,
	}, nil
}

// review refuses a plan that this site cannot run, and gives the deployment its component names.
func (d *Desk) review(ctx context.Context, deployment *store.NewDeployment, typeName string) error {
	planned := deployment.Plan
	components, findings := d.Reviewer.Review(deployment.ID, deployment.Incarnation, planned)
	findings.Problems = blueprint.ExplainSealed(planned, findings.Problems)
	lacking, err := d.lacking(ctx, planned, typeName)
	if err != nil {
		return err
	}
	if problems := slices.Concat(findings.Problems, lacking); len(problems) > 0 {
		return refuse(Invalid, "The blueprint cannot be installed here: %s", strings.Join(abridge(problems), "; "))
	}
	deployment.Components, deployment.Warnings = components, abridge(append(deployment.Warnings, findings.Warnings...))
	return nil
}

// lacking lists the problems that only the store and the catalogue can tell.
func (d *Desk) lacking(ctx context.Context, planned *plan.Plan, typeName string) ([]string, error) {
	missing, err := d.Secrets.Missing(ctx, planned.Secrets())
	if err != nil {
		return nil, err
	}
	problems := slices.Sorted(maps.Values(missing))
	cycle, err := d.Catalog().Cycle(ctx, servicetypes.Subject{Name: typeName, Plan: planned, Providers: d.Store.Providers})
	if cycle != "" {
		problems = append(problems, cycle)
	}
	return problems, asRefusal(err)
}

func abridge(lines []string) []string {
	const limit = 100
	if len(lines) <= limit {
		return lines
	}
	return append(lines[:limit], fmt.Sprintf("and %d more", len(lines)-limit))
}
