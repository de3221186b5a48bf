package activities

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

// Planner works out what a site would do with a plan. It calls nothing, so it
// needs no more of the Site than its Runtimes, DMaaP and Postgres.
type Planner struct {
	installation string
	site         Site
	known        domain
	// equipped is set on a planner that stands for any site.
	equipped bool
}

// NewPlanner returns the planner of a site.
func NewPlanner(installation string, site Site) *Planner {
	return &Planner{installation: installation, site: site, known: allDomains()}
}

// ownerOf gives an instance its identity. It does not depend on the operation,
// so every attempt and every later operation arrives at the same names.
func (p *Planner) ownerOf(deploymentID, incarnation string, instance store.Instance) runtime.Owner {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s/%d/%s", incarnation, instance.Number, instance.Node))
	id := kv.OwnerIn(p.installation, hex.EncodeToString(sum[:16]))
	return runtime.Owner{
		ID: id, Installation: p.installation,
		Deployment: deploymentID, Node: instance.Node, Instance: instance.Node + "_" + id[:6],
	}
}

// Review finds out whether the site can install a plan, and which component
// names the deployment would need.
func (p *Planner) Review(deploymentID, incarnation string, planned *plan.Plan) ([]store.ComponentName, nodes.Findings) {
	var (
		names    []store.ComponentName
		findings nodes.Findings
		holders  = map[string]string{}
		steps    = map[store.Instance][]Step{}
		l        = p.layOut(deploymentID, incarnation, planned.Nodes)
	)
	for _, node := range planned.Nodes {
		var found nodes.Findings
		for number := range node.Instances {
			d := l.draft(node, number)
			found.Add(d.Findings)
			steps[d.instance] = d.steps()
			if d.component == nil {
				continue
			}
			name := d.component.Name
			if holder, taken := holders[name]; taken {
				found.Problemf("the component name %s is already that of an instance of node %s", name, holder)
			}
			holders[name] = node.Name
			names = append(names, store.ComponentName{Instance: d.instance, Name: name})
		}
		for _, problem := range slices.Compact(slices.Sorted(slices.Values(found.Problems))) {
			findings.Problemf("node %s: %s", node.Name, problem)
		}
		for _, warning := range slices.Compact(slices.Sorted(slices.Values(found.Warnings))) {
			findings.Warningf("node %s: %s", node.Name, warning)
		}
	}
	if err := checkSize(graph(planned.Nodes, func(_ plan.Node, of store.Instance) []Step { return steps[of] })); err != nil {
		findings.Problemf("%v", err)
	}
	return names, findings
}
