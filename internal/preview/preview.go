// Package preview validates and plans a blueprint for a site, and creates
// nothing. The command line and the API both answer from it.
package preview

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/servicetypes"
)

// Generated names derive from a deployment that does not exist yet. These stand
// for it, so that the same request always gets the same answer.
const (
	DeploymentID = "preview"
	Incarnation  = "00000000000000000000000000000000"
)

// Site is where a blueprint would be installed.
type Site struct {
	Planner *activities.Planner
	// Assumed is set if the site is only a guess, so that what it lacks is no fault of a blueprint.
	Assumed bool
	// Offline is set if the blueprint and inputs are the caller's own files. A plan's nodes then hold secret inputs as given.
	Offline bool
	// Secrets, unless nil, is asked which secrets exist.
	Secrets *secrets.Vault
	// Secrecy says which inputs are secret.
	Secrecy config.Secrets
	// Catalog, unless nil, serves imports and knows what its types provide.
	Catalog *servicetypes.Catalog
	// Providers, unless nil, are those that homing is previewed against.
	Providers servicetypes.Providers
}

// Request is a blueprint to look at.
type Request struct {
	// Source needs no Catalog: the site's is used.
	blueprint.Source
	// Inputs is nil if none are given, which is not the same as an empty set of them.
	Inputs *blueprint.Inputs
}

// Verdict is all that was found, in the order of positions. Only problems stop an install.
type Verdict struct {
	Valid    bool               `json:"valid"`
	Problems blueprint.Problems `json:"problems"`
	Warnings blueprint.Problems `json:"warnings"`
	// AllottedResources is nil unless the blueprint is TOSCA, and compiles.
	AllottedResources []servicetypes.Resource `json:"allotted_resources,omitzero"`
}

// examination gathers the findings on one request.
type examination struct {
	Site
	file               string
	resources          []servicetypes.Resource
	blueprint          *blueprint.Blueprint
	locate             *blueprint.Locator
	problems, warnings blueprint.Problems
}

// examine leaves blueprint nil if the source does not compile.
func (s Site) examine(ctx context.Context, source blueprint.Source) (*examination, error) {
	e := &examination{Site: s, file: source.File}
	if s.Catalog != nil {
		source.Catalog = s.Catalog.Imports().Finder(ctx)
	}
	var err error
	if e.blueprint, e.warnings, err = blueprint.Load(source); err == nil {
		e.locate = e.blueprint.Locator()
	} else if problems, invalid := errors.AsType[blueprint.Problems](err); invalid {
		e.problems, err = problems, nil
	}
	return e, err
}

// apply returns nil if the inputs do not fit.
func (e *examination) apply(inputs blueprint.Inputs) *plan.Plan {
	masked := blueprint.Secrecy{Covers: e.Secrecy.InputRule(), Seal: func(any) string { return secrets.Mask }}
	planned, warnings, err := e.blueprint.PlanSealed(inputs.Values, masked)
	problems, _ := errors.AsType[blueprint.Problems](err)
	for _, problem := range problems {
		e.problems = append(e.problems, e.locate.Input(problem, inputs))
	}
	for _, warning := range warnings {
		e.warnings = append(e.warnings, e.locate.Input(warning, inputs))
	}
	return planned
}

// note places the findings of a review, each with a remark after it.
func (e *examination) note(list *blueprint.Problems, findings []string, remark string) {
	for _, finding := range findings {
		*list = append(*list, e.locate.Finding(finding+remark))
	}
}

// lookAround asks the site what it has for a plan.
func (e *examination) lookAround(ctx context.Context, planned *plan.Plan) error {
	if err := e.checkAllotments(ctx, planned); err != nil {
		return err
	}
	return e.checkSecrets(ctx, planned)
}

func (e *examination) checkSecrets(ctx context.Context, planned *plan.Plan) error {
	if e.Secrets == nil {
		return nil
	}
	missing, err := e.Secrets.Missing(ctx, planned.Secrets())
	for _, name := range slices.Sorted(maps.Keys(missing)) {
		e.problems = append(e.problems, e.locate.Secret(name, missing[name]))
	}
	return err
}

func (e *examination) verdict() Verdict {
	return Verdict{Valid: len(e.problems) == 0, Problems: inOrder(e.problems), Warnings: inOrder(e.warnings), AllottedResources: e.resources}
}

// inOrder never returns nil, which JSON would show as null.
func inOrder(found blueprint.Problems) blueprint.Problems {
	sorted := append(blueprint.Problems{}, found...)
	slices.SortFunc(sorted, func(a, b blueprint.Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(sorted)
}

// divide splits findings into those that are among others and those that are not.
func divide(findings, others []string) (shared, rest []string) {
	among := make(map[string]bool, len(others))
	for _, other := range others {
		among[other] = true
	}
	for _, finding := range findings {
		if among[finding] {
			shared = append(shared, finding)
		} else {
			rest = append(rest, finding)
		}
	}
	return shared, rest
}
