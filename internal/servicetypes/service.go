package servicetypes

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/plan"
)

// service is a blueprint that provides something.
type service struct {
	name    string
	version int64
	trade
}

// trade is what a plan takes from other deployments and gives to them. It holds kinds alone, and no values.
type trade struct {
	demands   []homing.Demand
	providers []homing.Provider
	// mappedTo is the node type of its substitution mapping, if that provides anything.
	mappedTo string
}

func tradeOf(planned *plan.Plan) (t trade) {
	for _, node := range planned.Nodes {
		for _, need := range node.Needs {
			if need.Node == "" && !need.Unnamed() {
				t.demands = append(t.demands, demandOf(node, need))
			}
		}
		if node.Provides == nil {
			continue
		}
		provider := homing.Provider{ID: node.Name, Type: node.Type, Ancestors: node.Ancestors, Model: node.Provides.Model}
		for _, offer := range node.Provides.Offers {
			offer.Properties = nil
			provider.Offers = append(provider.Offers, homing.Offer{Offer: offer})
		}
		t.providers = append(t.providers, provider)
		if node.Provides.Service {
			t.mappedTo = node.Type
		}
	}
	return t
}

func demandOf(node plan.Node, need plan.Need) homing.Demand {
	need.Filters = nil
	return homing.Demand{Node: node.Name, Types: slices.Concat([]string{node.Type}, node.Ancestors), Need: need}
}

// compilation holds for as long as the imports that it asked for get the same answers.
type compilation struct {
	trade
	imports map[reference]digest
}

// services returns the active types that provide something. A nil Catalog has none.
func (c *Catalog) services(ctx context.Context) (found []service, err error) {
	if c == nil {
		return nil, nil
	}
	imports := c.Imports()
	for t, err := range c.types.ActiveTypes(ctx, "") {
		if err != nil {
			return nil, err
		}
		if isCloudify(t.Template) {
			continue
		}
		compiled, err := c.compile(ctx, t, imports)
		if err != nil {
			return nil, err
		}
		if len(compiled.providers) > 0 {
			found = append(found, service{t.TypeName, t.Version, compiled.trade})
		}
	}
	return found, nil
}

// isCloudify spares the compiler the usual form of a language that has no providers.
func isCloudify(template string) bool {
	for line := range strings.Lines(strings.TrimPrefix(template, "\uFEFF")) {
		if version, found := strings.CutPrefix(line, "tosca_definitions_version:"); found {
			return strings.HasPrefix(strings.TrimLeft(version, " \t\"'"), "cloudify_dsl")
		}
	}
	return false
}

// compile finds no trade in a template that is not valid.
func (c *Catalog) compile(ctx context.Context, t inventory.Blueprint, imports *Imports) (compilation, error) {
	content := []byte(t.Template)
	key := sha256.Sum256(content)
	cached, _ := c.compiled.Get(key)
	if earlier, found := cached.(compilation); found {
		if holds, err := earlier.holds(ctx, imports); holds || err != nil {
			return earlier, err
		}
	}
	before := len(imports.asked)
	loaded, _, err := blueprint.Load(blueprint.Source{File: t.TypeName, Content: content, Catalog: imports.Finder(ctx)})
	compiled := compilation{imports: map[reference]digest{}}
	if err == nil {
		compiled.trade = tradeOf(loaded.Sketch(LateValue(), true))
	} else if _, invalid := errors.AsType[blueprint.Problems](err); !invalid {
		return compiled, err
	}
	for _, wanted := range imports.asked[before:] {
		compiled.imports[wanted] = imports.answers[wanted].digest
	}
	c.compiled.Add(key, compiled)
	return compiled, nil
}

func (c compilation) holds(ctx context.Context, imports *Imports) (bool, error) {
	for wanted, then := range c.imports {
		if now, err := imports.find(ctx, wanted); err != nil || now.digest != then {
			return false, err
		}
	}
	return true, nil
}

// LateValue stands in for an input in a sketch. It only exists at run time, so most checks pass over it.
func LateValue() any { return map[string]any{plan.GetAttribute: []any{plan.Self, "input"}} }
