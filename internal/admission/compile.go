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

func compile(order Order, source blueprint.Source) (*blueprint.Blueprint, blueprint.Problems, error) {
	loaded, warnings, err := blueprint.Load(source)
	if _, invalid := errors.AsType[blueprint.Problems](err); invalid {
		return nil, nil, refuse(Invalid, "The blueprint of service type %s is not valid: %v", order.ServiceTypeID, err)
	}
	return loaded, warnings, asRefusal(err)
}

func (d *Desk) plan(ctx context.Context, order Order, source inventory.Blueprint) (store.NewDeployment, error) {
	imports := d.Catalog().Imports()
	parsed, blueprintWarnings, err := compile(order, blueprint.Source{File: source.TypeName, Content: []byte(source.Template), Catalog: imports.Finder(ctx)})
	if err != nil {
		return store.NewDeployment{}, err
	}
	incarnation := store.NewIncarnation()
	seal := func(value any) string { return d.Secrets.SealInput(incarnation, value) }
	planned, inputWarnings, err := parsed.PlanSealed(order.Inputs, blueprint.Secrecy{Covers: d.Settings.Secrets.InputRule(), Seal: seal})
	if err != nil {
		return store.NewDeployment{}, refuse(Invalid, "The inputs do not fit the blueprint: %v", err)
	}
	if len(planned.Nodes) == 0 {
		return store.NewDeployment{}, refuse(Invalid, "Service type %s is no service: %s", order.ServiceTypeID, servicetypes.OnlyTypes)
	}
	components, findings := d.Reviewer.Review(order.DeploymentID, incarnation, planned)
	findings.Problems = blueprint.ExplainSealed(planned, findings.Problems)
	missing, err := d.Secrets.Missing(ctx, planned.Secrets())
	if err != nil {
		return store.NewDeployment{}, err
	}
	findings.Problems = append(findings.Problems, slices.Sorted(maps.Values(missing))...)
	if cycle, err := d.Catalog().Cycle(ctx, servicetypes.Subject{Name: source.TypeName, Plan: planned, Providers: d.Store.Providers}); err != nil {
		return store.NewDeployment{}, asRefusal(err)
	} else if cycle != "" {
		findings.Problems = append(findings.Problems, cycle)
	}
	if len(findings.Problems) > 0 {
		return store.NewDeployment{}, refuse(Invalid, "The blueprint cannot be installed here: %s", strings.Join(abridge(findings.Problems), "; "))
	}
	warnings := slices.Clone(order.Warnings)
	for _, warning := range slices.Concat(inputWarnings, blueprintWarnings) {
		warnings = append(warnings, warning.String())
	}
	// All are sealed, since JSON text or an input that the blueprint ignores may hold a secret too.
	inputs := make(map[string]any, len(order.Inputs))
	for name, value := range order.Inputs {
		inputs[name] = seal(value)
	}
	whole, err := imports.Whole(source.Template)
	return store.NewDeployment{
		ID: order.DeploymentID, Incarnation: incarnation, ServiceTypeID: order.ServiceTypeID,
		Blueprint: whole, Inputs: inputs, Plan: planned,
		Components: components, Warnings: abridge(append(warnings, findings.Warnings...)),
	}, err
}

func abridge(lines []string) []string {
	const limit = 100
	if len(lines) <= limit {
		return lines
	}
	return append(lines[:limit], fmt.Sprintf("and %d more", len(lines)-limit))
}
