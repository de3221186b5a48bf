package blueprint

import (
	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
	"github.com/loopwright/loopwright/internal/plan"
)

// Sketch plans with no inputs given, for checks only: standIn takes the place
// of every value that depends on one. With defaults, an input that has a
// default is known. A node has at most two instances, which is enough for them to clash.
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
	for i := range p.Nodes {
		p.Nodes[i].Instances = min(p.Nodes[i].Instances, 2)
	}
	return p
}
