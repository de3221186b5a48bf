package preview

import (
	"context"
	"fmt"

	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/servicetypes"
)

// checkAllotments says nothing of a need that names no provider, since the planner's review does.
func (e *examination) checkAllotments(ctx context.Context, planned *plan.Plan) error {
	if !e.blueprint.IsTOSCA() {
		return nil
	}
	resources, cycle, err := e.Catalog.Survey(ctx, servicetypes.Subject{Name: e.file, Plan: planned, Providers: e.Providers})
	if err != nil {
		return err
	}
	e.resources = append([]servicetypes.Resource{}, resources...)
	if cycle != "" {
		e.findf(&e.problems, "%s", cycle)
	}
	for _, r := range resources {
		if len(r.ProvidingTypes) == 0 && r.Wanted != servicetypes.Unnamed {
			e.findf(&e.warnings, "node %s: no providing service type is known for it: %s needs a %s, and %s", r.Node, r.Need, r.Wanted, e.searched())
		}
	}
	return nil
}

func (s Site) searched() string {
	switch {
	case s.Providers != nil:
		return "none is in the catalogue or registered under /api/v1/providers"
	case s.Catalog != nil:
		return "none is in the blueprint, its imports or the catalogue"
	}
	return "none is in the blueprint or its imports (--catalog or --server looks further)"
}

// home only warns if a need cannot be met, since providers come and go.
func (e *examination) home(ctx context.Context, planned *plan.Plan) ([]homing.Decision, error) {
	if e.Providers == nil || len(e.resources) == 0 {
		return nil, nil
	}
	providers, err := e.Providers(ctx)
	if err != nil {
		return nil, err
	}
	// No deployment can have this id, so none is taken for the consumer's own.
	decisions, failure := e.Planner.Home(ctx, "("+DeploymentID+")", planned, providers)
	if failure != nil {
		e.findf(&e.warnings, "homing cannot be previewed: %v", failure)
	}
	for _, d := range decisions {
		if d.Provider == "" {
			e.findf(&e.warnings, "node %s: an install would fail now: %s", d.Node, d)
		}
	}
	return decisions, nil
}

func (e *examination) findf(list *blueprint.Problems, format string, args ...any) {
	e.note(list, []string{fmt.Sprintf(format, args...)}, "")
}
