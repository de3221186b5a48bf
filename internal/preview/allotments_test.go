package preview_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/preview"
)

const (
	muxTypes = `tosca_definitions_version: tosca_simple_yaml_1_3
node_types:
  Mux:
    derived_from: onap.nodes.Resource
    capabilities: {tunnels: {type: onap.capabilities.AllottedResourceProvider, valid_source_types: [Tunnel]}}
  Tunnel: {derived_from: onap.nodes.Resource, requirements: [mux: {capability: onap.capabilities.AllottedResourceProvider, node: Mux}]}
  Trunk: {derived_from: onap.nodes.Resource, requirements: [mux: onap.capabilities.AllottedResourceProvider]}
  Scripted: {derived_from: onap.nodes.Resource, interfaces: {Standard: {create: create.sh}}}
`
	// topology ends at line 10.
	topology = muxTypes + "topology_template:\n  node_templates:\n"
)

func TestAllottedResourcesAreNamedWithTheirProvidingTypes(t *testing.T) {
	site, source := plainCluster(t, true), topology+"    a: {type: Tunnel}\n    b: {type: Trunk}\n"
	const want = `  a (mux) needs a provider of type Mux
    Providing type Mux, in the blueprint or its imports
  b (mux) needs a provider with the capability onap.capabilities.AllottedResourceProvider
    No providing service type is known
`
	verdict := validate(t, site, source, "")
	assert.True(t, verdict.Valid)
	assert.Equal(t, want, verdict.AllotmentsText())
	assert.Contains(t, lines(verdict.Warnings), "b:12:5: node b: no providing service type is known")
	assert.NotContains(t, lines(verdict.Warnings), "node a: no providing")
	assert.Contains(t, planOf(t, site, source, "").Text(), "Allotted resources\n"+want)
}

func TestAPlanShowsOffersAndSaysThatNothingIsAllotted(t *testing.T) {
	site := plainCluster(t, true)
	shown := planOf(t, site, topology+"    mux: {type: Mux, capabilities: {tunnels: {properties: {capacity: 4}}}}\n", "")
	assert.Contains(t, shown.Text(), "Offers tunnels (onap.capabilities.AllottedResourceProvider; capacity 4) to Tunnel\n")
	assert.Contains(t, shown.Text(), "no allotted resources")
	encoded, err := json.Marshal(shown)
	require.NoError(t, err)
	assert.Contains(t, string(encoded), `"allotted_resources":[]`)
	assert.NotContains(t, planOf(t, site, header, "given: 1").Text(), "allotted", "Cloudify's language has none to speak of")
}

func TestANodeThatCannotBeCreatedIsNamedOnce(t *testing.T) {
	assumed, known, source := plainCluster(t, true), plainCluster(t, false), topology+"    vnf: {type: Scripted}\n"
	shown := planOf(t, assumed, source, "")
	assert.Contains(t, shown.Text(), "Cannot be created: ")
	vetted, err := known.Vet(t.Context(), request(t, source, "").Source)
	require.NoError(t, err)
	for _, verdict := range []preview.Verdict{shown.Verdict, validate(t, assumed, source, ""), validate(t, assumed, source, "{}"), vetted} {
		assert.True(t, verdict.Valid)
		assert.Regexp(t, `(?m)^b:\d+:\d+: node vnf: .* \(an install would be refused\)$`, lines(verdict.Warnings))
		assert.Equal(t, 1, strings.Count(lines(verdict.Warnings), "node vnf: "), verdict.Warnings)
	}
	assert.False(t, validate(t, known, source, "").Valid)
}

func TestAFileOfTypesIsValidButHasNoPlan(t *testing.T) {
	site := plainCluster(t, true)
	verdict := validate(t, site, muxTypes, "")
	assert.True(t, verdict.Valid)
	assert.Contains(t, lines(verdict.Warnings), "can be imported but not installed")
	assert.Contains(t, lines(planOf(t, site, muxTypes, "").Problems), "can be imported but not installed")
}

type brokenHoming struct{ homing.Service }

func (brokenHoming) Consult(context.Context, homing.Demand, []homing.Candidate) (homing.Ranking, error) {
	return nil, errors.New("no answer")
}

func TestAHomingServiceThatFailsIsAWarning(t *testing.T) {
	site := preview.Site{
		Planner:   activities.NewPlanner(preview.Incarnation, activities.Site{Homing: brokenHoming{}}),
		Providers: func(context.Context) ([]homing.Provider, error) { return nil, nil },
	}
	shown := planOf(t, site, topology+"    a: {type: Tunnel}\n", "")
	assert.True(t, shown.Valid, shown.Problems)
	assert.Contains(t, lines(shown.Warnings), "homing cannot be previewed: no answer")
}
