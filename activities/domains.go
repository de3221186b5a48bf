package activities

import (
	"context"
	"maps"
	"slices"

	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

// domain is all that belongs to one family of node types. A new family is a new
// domain; workflows do not change. Histories hold the names of steps and the
// undo log those of resource kinds, so neither may ever be renamed.
type domain struct {
	// nodeTypes and relationships check an instance and list its steps. They
	// also serve derived types. What has no handler only orders, or carries properties.
	nodeTypes     map[string]func(*draft)
	relationships map[string]func(*draft, plan.Relationship)
	steps         map[string]stepFunc
	resources     map[string]resourceKind
}

type stepFunc func(*step, context.Context) error

// resourceKind says how a kind of outside object is undone.
type resourceKind struct {
	undoActivity string
	pool         string
	// title has one verb, for the resource's name.
	title string
	// remove may find nothing there, and must spare whatever is someone else's.
	remove func(*step, context.Context, store.Resource) error
}

func allDomains() domain {
	all := domain{
		nodeTypes:     map[string]func(*draft){},
		relationships: map[string]func(*draft, plan.Relationship){},
		steps:         map[string]stepFunc{},
		resources:     map[string]resourceKind{},
	}
	for _, d := range []domain{
		inventoryDomain(), policyDomain(), configurationDomain(), componentDomain(),
		dockerHostDomain(), catalogDomain(), dmaapDomain(), databaseDomain(), machineDomain(), softwareDomain(),
		allotmentDomain(), providerDomain(), callDomain(), growthDomain(), adoptionDomain(), revisionDomain(),
	} {
		maps.Copy(all.nodeTypes, d.nodeTypes)
		maps.Copy(all.relationships, d.relationships)
		maps.Copy(all.steps, d.steps)
		maps.Copy(all.resources, d.resources)
	}
	return all
}

// nearest finds the handler of a type, or else of its closest ancestor that has one.
func nearest[H any](handlers map[string]H, typeName string, ancestors []string) (handler H, found bool) {
	for _, name := range slices.Concat([]string{typeName}, ancestors) {
		if handler, found = handlers[name]; found {
			break
		}
	}
	return handler, found
}
