package preview

import (
	"cmp"
	"context"
	"slices"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/servicetypes"
)

// Plan is what an install would do. Unless it is Valid, it holds only its Verdict.
type Plan struct {
	Description string `json:"description,omitempty"`
	// Nodes are in the order of installation.
	Nodes   []Node                 `json:"nodes,omitempty"`
	Outputs map[string]plan.Output `json:"outputs,omitempty"`
	// Secrets names those that must exist.
	Secrets []string `json:"secrets,omitempty"`
	// Homing is where the allotted resources would go now. Only a server knows.
	Homing []homing.Decision `json:"homing,omitempty"`
	// Note says what will differ in a real install.
	Note string `json:"note,omitempty"`
	Verdict
}

// Node is a node as it was compiled, and what would be done for it.
type Node struct {
	plan.Node
	activities.NodePreview
}

const note = "Generated names and owner labels are those of a stand-in deployment; each real one gets its own."

// Plan shows what an install would do. An assumed site refuses no blueprint that
// compiles with its inputs, has nodes and closes no cycle: all else is a warning.
func (s Site) Plan(ctx context.Context, request Request) (Plan, error) {
	e, err := s.examine(ctx, request.Source)
	if e.blueprint == nil {
		return Plan{Verdict: e.verdict()}, err
	}
	inputs := cmp.Or(request.Inputs, &blueprint.Inputs{})
	planned := e.apply(*inputs)
	if planned == nil {
		err := e.lookAround(ctx, e.reviewWithoutInputs(false))
		return Plan{Verdict: e.verdict()}, err
	}
	if len(planned.Nodes) == 0 {
		e.note(&e.problems, []string{servicetypes.OnlyTypes}, "")
	}
	e.reviewForPlan(planned)
	if err := e.lookAround(ctx, planned); err != nil || len(e.problems) > 0 {
		return Plan{Verdict: e.verdict()}, err
	}
	decisions, err := e.home(ctx, planned)
	if err != nil {
		return Plan{}, err
	}
	previews, unshown := s.plannerFor(planned).Preview(DeploymentID, Incarnation, planned)
	e.note(&e.warnings, unshown, "")
	if s.Offline {
		if planned, _, err = e.blueprint.Plan(inputs.Values); err != nil {
			return Plan{}, err
		}
	}
	shown := Plan{Description: planned.Description, Outputs: planned.Outputs, Secrets: planned.Secrets(), Homing: decisions, Note: note, Verdict: e.verdict()}
	for i, node := range planned.Nodes {
		shown.Nodes = append(shown.Nodes, Node{node, previews[i]})
	}
	return shown, nil
}

func (e *examination) reviewForPlan(planned *plan.Plan) {
	_, here := e.Planner.Review(DeploymentID, Incarnation, planned)
	e.note(&e.warnings, here.Warnings, "")
	if !e.Assumed {
		e.note(&e.problems, blueprint.ExplainSealed(planned, here.Problems), "")
		return
	}
	_, anywhere := e.plannerFor(planned).Review(DeploymentID, Incarnation, planned)
	refusals, lacking := divide(here.Problems, slices.Concat(anywhere.Problems, anywhere.Warnings))
	e.note(&e.warnings, slices.Concat(anywhere.Problems, refusals), wouldBeRefused)
	e.note(&e.warnings, lacking, " (a plain site would refuse it)")
}
