package preview

import (
	"context"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/servicetypes"
)

// Validate finds all that would make an install be refused. Without inputs, it
// does not ask for any. An error is that of Inventory or the database, not the blueprint's.
func (s Site) Validate(ctx context.Context, request Request) (Verdict, error) {
	e, err := s.examine(ctx, request.Source)
	if e.blueprint == nil {
		return e.verdict(), err
	}
	var planned *plan.Plan
	if request.Inputs != nil {
		planned = e.apply(*request.Inputs)
	}
	if planned == nil {
		planned = e.reviewWithoutInputs(request.Inputs == nil)
	} else {
		findings := e.review(planned)
		e.note(&e.problems, blueprint.ExplainSealed(planned, findings.Problems), "")
		e.note(&e.warnings, findings.Warnings, "")
	}
	if len(planned.Nodes) == 0 {
		e.note(&e.warnings, []string{servicetypes.OnlyTypes}, "")
	}
	err = e.lookAround(ctx, planned)
	return e.verdict(), err
}

// Vet finds what keeps a blueprint out of the catalogue: that it does not compile, or
// closes a cycle. What else would stop an install here and now is a warning.
func (s Site) Vet(ctx context.Context, source blueprint.Source) (Verdict, error) {
	e, err := s.examine(ctx, source)
	if e.blueprint == nil {
		return e.verdict(), err
	}
	sketch := e.reviewWithoutInputs(true)
	if err := e.checkSecrets(ctx, sketch); err != nil {
		return Verdict{}, err
	}
	for _, problem := range e.problems {
		problem.Message += wouldBeRefused
		e.warnings = append(e.warnings, problem)
	}
	e.problems = nil
	err = e.checkAllotments(ctx, sketch)
	return e.verdict(), err
}

// plannerFor excuses an assumed site from what it lacks.
func (s Site) plannerFor(planned *plan.Plan) *activities.Planner {
	if s.Assumed {
		return s.Planner.Equipped(planned)
	}
	return s.Planner
}

const wouldBeRefused = " (an install would be refused)"

// review marks the warnings that stand for a refusal: an equipped planner only warns of a node that it cannot create.
func (s Site) review(planned *plan.Plan) nodes.Findings {
	_, findings := s.plannerFor(planned).Review(DeploymentID, Incarnation, planned)
	if !s.Assumed || len(findings.Warnings) == 0 {
		return findings
	}
	_, here := s.Planner.Review(DeploymentID, Incarnation, planned)
	refusals, warnings := divide(findings.Warnings, here.Problems)
	for _, refusal := range refusals {
		warnings = append(warnings, refusal+wouldBeRefused)
	}
	findings.Warnings = warnings
	return findings
}

// reviewWithoutInputs notes what holds whatever the inputs and, if asked, what
// follows from their defaults. It returns a sketch that names the secrets in use.
func (e *examination) reviewWithoutInputs(defaults bool) *plan.Plan {
	always := e.certain(false)
	usually := always
	if defaults {
		usually = e.certain(true)
	}
	problems, ofDefaults := divide(usually.Problems, always.Problems)
	e.note(&e.problems, problems, "")
	e.note(&e.warnings, usually.Warnings, "")
	// A default may be meant to be overridden, but a real site is asked about the blueprint as it stands.
	list := &e.problems
	if e.Assumed {
		list = &e.warnings
	}
	e.note(list, ofDefaults, " (with the default inputs)")
	return e.blueprint.Sketch(servicetypes.LateValue(), defaults)
}

// certain returns the findings that do not depend on the unknown inputs: those
// that stay the same when values of different kinds stand in for them.
func (e *examination) certain(defaults bool) nodes.Findings {
	found := e.reviewSketch(servicetypes.LateValue(), defaults)
	for _, standIn := range []any{"1", []any{servicetypes.LateValue()}} {
		if len(found.Problems)+len(found.Warnings) == 0 {
			break
		}
		again := e.reviewSketch(standIn, defaults)
		found.Problems, _ = divide(found.Problems, again.Problems)
		found.Warnings, _ = divide(found.Warnings, again.Warnings)
	}
	return found
}

func (e *examination) reviewSketch(standIn any, defaults bool) nodes.Findings {
	sketch := e.blueprint.Sketch(standIn, defaults)
	for _, node := range sketch.Nodes {
		// A component with no image is given no runtime to check it. On an assumed site, any image leads to the same one.
		if e.Assumed && nodes.IsComponent(node) && plan.Deferred(node.Properties["image"]) {
			node.Properties["image"] = "image"
		}
	}
	return e.review(sketch)
}
