package admission

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/wire"
)

// prospect is an adoption that has been worked out, and not yet accepted.
type prospect struct {
	wire.AdoptionPreview
	deployment store.NewDeployment
	findings   nodes.Findings
}

// prospect refuses what an install would. All else that is in the way is among the Problems.
func (h Handover) prospect(ctx context.Context, order Order) (p prospect, err error) {
	source, err := h.blueprint(ctx, order)
	if err != nil {
		return p, err
	}
	if p.deployment, err = h.plan(ctx, order, source); err != nil {
		return p, err
	}
	var pools []string
	pools, p.findings = h.Surveyor.ReviewAdoption(p.deployment)
	found, err := h.survey(ctx, p.deployment, pools)
	if err != nil {
		return p, err
	}
	p.match(found)
	if err := h.keepAsFound(&p, found); err != nil {
		return p, err
	}
	if err := h.checkFree(ctx, &p); err != nil {
		return p, err
	}
	for i := range p.Nodes {
		if len(p.Nodes[i].Components) != 1 {
			continue
		}
		findings, err := h.Surveyor.SurveyKeys(ctx, p.deployment, &p.Nodes[i])
		if err != nil {
			return p, &SurveyError{err}
		}
		p.findings.Add(findings)
	}
	p.Problems, p.Warnings = abridge(p.findings.Problems), abridge(slices.Concat(p.findings.Warnings, p.deployment.Warnings))
	p.Adoptable = len(p.Problems) == 0
	return p, nil
}

func (h Handover) survey(ctx context.Context, d store.NewDeployment, pools []string) ([]store.Sighting, error) {
	if len(pools) == 0 {
		return nil, nil
	}
	survey := store.Survey{DeploymentID: d.ID, Incarnation: d.Incarnation, Nodes: d.Plan.Nodes}
	if err := h.Store.OpenSurvey(ctx, survey, pools); err != nil {
		return nil, err
	}
	failure := h.Search(ctx, survey, pools)
	found, err := h.Store.CloseSurvey(context.WithoutCancel(ctx), d.Incarnation)
	if failure != nil {
		return nil, &SurveyError{failure}
	}
	return found, err
}

// match sets what was found beside the nodes of the plan.
func (p *prospect) match(found []store.Sighting) {
	id := p.deployment.ID
	if len(found) == 0 {
		p.findings.Problemf("nothing on Kubernetes has the label cfydeployment=%s: check the id, and the namespace in Loopwright's configuration", id)
	}
	byNode := map[string]wire.AdoptedNode{}
	for _, s := range found {
		if s.Owned {
			p.findings.Problemf("component %s belongs to a Loopwright already: disown it there first", s.Name)
		}
		if !s.Planned {
			p.findings.Problemf("component %s was made for node %s, which the blueprint does not run in that cluster: give the blueprint and inputs that it was installed from", s.Name, s.Node)
			continue
		}
		n := byNode[s.Node]
		n.Components, n.Objects, n.Differences = append(n.Components, s.Name), append(n.Objects, s.Objects...), append(n.Differences, s.Differences...)
		byNode[s.Node] = n
	}
	for _, node := range p.deployment.Plan.Nodes {
		n := byNode[node.Name]
		n.Node = node.Name
		p.Nodes = append(p.Nodes, n)
		switch count := len(n.Components); {
		case count > 1:
			p.findings.Problemf("node %s has %d components, %s, and only a node with one can be adopted", node.Name, count, strings.Join(n.Components, ", "))
		case count == 0 && len(found) > 0 && nodes.IsComponent(node) && node.Instances > 0:
			p.findings.Problemf("node %s has no component: nothing of %s has the label cfynode=%s", node.Name, id, node.Name)
		}
	}
}

// keepAsFound gives each component the name, image and replicas that it was found with, so that the record says what runs.
func (h Handover) keepAsFound(p *prospect, found []store.Sighting) error {
	d := &p.deployment
	renamed := func() store.Overrides {
		overrides := store.Overrides{}
		for _, c := range d.Components {
			n := p.Nodes[slices.IndexFunc(p.Nodes, func(n wire.AdoptedNode) bool { return n.Node == c.Node })]
			if len(n.Components) == 1 && n.Components[0] != c.Name && c.Number == 0 {
				overrides[c.Node] = store.Override{Name: n.Components[0]}
			}
		}
		return overrides
	}
	d.Overrides = renamed()
	for _, s := range found {
		if s.Running != (store.Override{}) {
			s.Running.Name = d.Overrides[s.Node].Name
			d.Overrides[s.Node] = s.Running
		}
	}
	if err := applyOverrides(d); err != nil {
		return err
	}
	var findings nodes.Findings
	d.Components, findings = h.Reviewer.Review(d.ID, d.Incarnation, d.Plan)
	for node, o := range renamed() {
		findings.Problemf("node %s runs as %s, which is not the name that the blueprint and inputs give it", node, o.Name)
	}
	p.findings.Problems = append(p.findings.Problems, slices.Sorted(slices.Values(findings.Problems))...)
	return nil
}

// checkFree looks whether another deployment has the id, or one of the names.
func (h Handover) checkFree(ctx context.Context, p *prospect) error {
	d := p.deployment
	existing, err := h.Store.Deployment(ctx, d.ID)
	if err == nil && existing.State != store.Undone {
		p.findings.Problems = slices.Insert(p.findings.Problems, 0, fmt.Sprintf("Loopwright has a deployment %s already, which is %s", d.ID, existing.State))
		return nil
	} else if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	err = h.Store.CheckNames(ctx, d.Incarnation, d.Components)
	if conflict, taken := errors.AsType[*store.ConflictError](err); taken {
		p.findings.Problemf("%v", conflict)
		return nil
	}
	return err
}
