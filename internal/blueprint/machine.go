package blueprint

import (
	"github.com/loopwright/loopwright/internal/plan"
)

const (
	computeType        = "cloudify.nodes.Compute"
	scriptsNeedMachine = "scripts run only in a Compute node that names a cloud"
)

// placement says on which machines a node's instances are.
type placement struct {
	// machine is nil for a node that is on none.
	machine    *node
	perMachine int
	// assumed is set while it depends on an unknown value whether there is a machine.
	assumed bool
}

// place puts a node on its machines, and gives it the scripts that run there.
// The Instances of planned are still those in one instance of its container.
func (e *evaluator) place(n *node, planned *plan.Node, container placement) placement {
	p := container
	p.perMachine = min(p.perMachine*planned.Instances, maxInstances+1)
	if n.definition == nil {
		p.assumed = true // The unknown type may be a misspelt Compute.
	} else if n.definition.is(computeType) {
		switch named, known := e.namesCloud(n); {
		case named && known && container.machine != nil && !container.assumed:
			e.Errorf(n.at, "%s names a cloud, so it cannot be contained in the machine %q (use depends_on)", n.subject(), container.machine.name)
		case named:
			p = placement{machine: n, perMachine: 1, assumed: !known}
		case container.machine == nil:
			e.warnOfIdleCompute(n)
		}
	}
	if p.machine == nil {
		for _, s := range n.scripts {
			if !p.assumed {
				e.Errorf(s.at, "%s cannot run %q: %s, or in a node contained in one", n.subject().part("operation", s.operation), s.implementation, scriptsNeedMachine)
			}
		}
		return p
	}
	if p.perMachine > maxInstances && container.perMachine <= maxInstances {
		e.Errorf(n.at, "%s passes the limit of %d instances on one machine", n.subject(), maxInstances)
	}
	planned.Machine, planned.PerMachine = p.machine.name, p.perMachine
	for _, s := range n.scripts {
		if planned.Implementations == nil {
			planned.Implementations = map[string]string{}
		}
		if e.Spend(s.at, len(s.implementation)) {
			planned.Implementations[s.operation] = s.implementation
		}
	}
	return p
}

// namesCloud reports whether a Compute node stands for machines. While that is not known, it is taken to.
func (e *evaluator) namesCloud(n *node) (named, known bool) {
	cloud, known := e.fixedProperty(n, "cloud")
	if known && (cloud == nil || cloud == "") {
		return false, true
	}
	e.fixedProperty(n, "template")
	e.fixedProperty(n, "scaling")
	return true, known
}

// fixedProperty evaluates a property that decides what is planned, and so cannot wait for run time.
func (e *evaluator) fixedProperty(n *node, name string) (value any, known bool) {
	written := n.properties.Get(name)
	if written == nil {
		return nil, true
	}
	if value, known = e.known(written, scope{self: n}); known && plan.Deferred(value) {
		e.Errorf(written.At, "%s must be known before the install, so it cannot come from get_attribute or get_secret (use get_input)", n.subject().part("property", name))
		return nil, false
	}
	return value, known
}

// warnOfIdleCompute warns once: when parsing, unless a function decides.
func (e *evaluator) warnOfIdleCompute(n *node) {
	computed := false
	if cloud := n.properties.Get("cloud"); cloud != nil {
		_, computed = asCall(cloud)
	}
	if computed != e.rehearsing() {
		e.Warnf(n.at, "%s does nothing: set its properties cloud and template to get a machine", n.subject())
	}
}
