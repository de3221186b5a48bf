package blueprint

import (
	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
	"github.com/loopwright/loopwright/internal/plan"
)

// Sketch plans with no inputs given, for checks only: standIn takes the place
// of every value that depends on one. With defaults, an input that has a
// default is known. A node has at most two instances, which is enough for them to
// clash. Only machines keep their number, since it is held to their scaling bounds.
func (b *Blueprint) Sketch(standIn any, defaults bool) *plan.Plan {
	r := report.New(b.file) // Parse has reported what no input could cure.
	bound := map[string]*document.Value{}
	for name, p := range b.inputs.All() {
		if defaults && p.fallback != nil {
			bound[name] = conformer{Report: r}.complete(p.fallback, p, report.Position{}, &subject{kind: "input", name: name})
		}
	}
	e := newEvaluator(b, bound, r)
	e.standIn = standIn
	p := e.plan()
	if r.Exhausted() {
		return &plan.Plan{}
	}
	withinLimits := r.Err() == nil
	for i, n := range b.ordered {
		planned := &p.Nodes[i]
		if planned.Machine != n.name || !withinLimits {
			planned.Instances = min(planned.Instances, 2)
		}
		// A number of machines that is only a guess must not be found too low.
		if scaling, ok := planned.Properties["scaling"].(map[string]any); ok && scaling["min"] != nil && planned.Machine == n.name && (!withinLimits || !e.knowsInstances(n)) {
			scaling["min"] = standIn
		}
	}
	return p
}

// knowsInstances reports whether the total for n can be had without the missing inputs.
func (e *evaluator) knowsInstances(n *node) bool {
	for ; n != nil; n = n.container {
		if n.instances == nil {
			continue
		}
		if _, known := e.known(n.instances, scope{self: n}); !known {
			return false
		}
	}
	return true
}
