package blueprint_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/plan"
)

func defining(value string) string {
	return toscaVersion + "node_types: {T: {properties: {from: {default: " + value + "}}}}"
}

func TestTOSCAImports(t *testing.T) {
	catalog := func(name string, version int64) ([]byte, error) {
		switch name {
		case "shared":
			return []byte(defining(fmt.Sprint("v", version))), nil
		case "packed":
			return []byte(base64.StdEncoding.EncodeToString(zipped(t, "d/main.yaml", toscaVersion+"imports: [t.yaml]", "d/t.yaml", defining("package")))), nil
		}
		return nil, fs.ErrNotExist
	}
	for imports, want := range map[string]string{
		"a.yaml, a.yaml, t.yaml":                 "beside",
		"label: {file: a.yaml}":                  "beside",
		"label: a.yaml":                          "beside",
		"{file: a.yaml, namespace_prefix: p}":    "beside",
		"sub/loop.yaml, onap-types.yaml":         "beside",
		"{file: shared, repository: catalog}":    "v0",
		"'catalog:shared@3'":                     "v3",
		"shared.yaml":                            "v0",
		"'catalog:packed'":                       "package",
		"a.yaml, 'http://x.test/onap_types.yml'": "beside",
	} {
		typeName := "T"
		if imports == "{file: a.yaml, namespace_prefix: p}" {
			typeName = "'p:T'"
		}
		source := toscaSource(t, toscaVersion+"imports: ["+imports+"]"+topology("app: {type: "+typeName+"}"),
			"a.yaml", defining("beside"), "sub/loop.yaml", "imports: [loop.yaml, ../a.yaml]")
		source.Catalog = catalog
		assert.Equal(t, want, app(t, loaded(t, source, "")).Properties["from"], imports)
	}
}

func TestImportsThatFail(t *testing.T) {
	chain := []string{"cloudify.yaml", header, "broken.yaml", "a: [\n"}
	for i := range 40 {
		chain = append(chain, fmt.Sprintf("%d.yaml", i), fmt.Sprintf("imports: [%d.yaml]", i+1))
	}
	for imports, want := range map[string]string{
		"gone.yaml":              `t.yaml:2:11: cannot import "gone.yaml": there is no such file`,
		"'catalog:gone'":         "no catalogue is at hand",
		"../up.yaml":             "it lies outside",
		"'http://x.test/a.yaml'": "URLs are never fetched",
		"cloudify.yaml":          "it is not written in TOSCA",
		"broken.yaml":            "broken.yaml:",
		"0.yaml":                 "32 levels deep",
	} {
		_, _, err := load(t, toscaSource(t, toscaVersion+"imports: ["+imports+"]"+topology("app: {type: T}"), chain...), "")
		require.Len(t, problemsOf(t, err), 1, imports)
		assert.ErrorContains(t, err, want)
	}
}

func TestACataloguesFailureIsNotTheTemplates(t *testing.T) {
	down := errors.New("down")
	_, _, err := blueprint.Load(blueprint.Source{Content: []byte(toscaHeader), Catalog: func(string, int64) ([]byte, error) { return nil, down }})
	assert.Same(t, down, err)
}

func TestProblemsNameTheFileInThePackage(t *testing.T) {
	_, _, err := blueprint.Parse("pkg.csar", zipped(t, "Definitions/main.yml", toscaVersion+"imports: [x.yml]"+topology("app: {type: T}"),
		"Definitions/x.yml", "node_types:\n  T: {derived_from: Nothing}\n  Unused: {derived_from: Nothing}"))
	assert.EqualError(t, err, `pkg.csar/Definitions/x.yml:2:21: unknown node type "Nothing"`)
}

func TestAPackageAsSDCWritesIt(t *testing.T) {
	const allotted = "metadata: {type: VF, category: allotted resource}"
	service := toscaVersion + "metadata: {invariantUUID: i, type: Service, category: c}\nimports: [vf: {file: vf.yml}, gone.yml]" + topology(
		"app: {type: 'vf.A:1', "+allotted+", properties: {count: 100.0, providing_service_name: Mux}}, bare: {type: Root, "+allotted+"}",
		"inputs: {unset: {type: string}}")
	vf := toscaVersion + "# caf\xe9\nnode_types: {'vf.A:1': {properties: {a: {type: string}, b: {type: string}, count: {type: integer}, providing_service_name: {type: string}}}}" + topology(
		"one: {type: vfc, properties: {providing_service_uuid: u1, providing_service_name: {get input: providing_service_name}}}, "+
			"two: {type: vfc, properties: {providing_service_invariant_uuid: {get_input: id}, providing_service_name: Other}}, plain: {type: vfc}",
		"inputs: {id: {default: i2}}", "substitution_mappings: {node_type: 'vf.A:1'}")
	p, warnings, err := load(t, blueprint.Source{File: "p", Content: zipped(t, "service.yml", service, "vf.yml", vf)}, "")
	require.NoError(t, err)

	assert.Equal(t, []plan.Need{
		{Name: "one", Model: plan.Model{UUID: "u1", Name: "Mux"}}, {Name: "two", Model: plan.Model{InvariantUUID: "i2", Name: "Other"}},
	}, app(t, p).Needs)
	assert.JSONEq(t, `100`, asJSON(t, app(t, p).Properties["count"]))
	assert.True(t, nodeNamed(t, p, "bare").Needs[0].Unnamed())
	assert.Len(t, warnings, 6)
	for _, want := range []string{"gone.yml", "vf.yml:2:1: tolerated in a generated package: the file is not valid UTF-8", "is required (and 1 more like it)", "no decimal point", "taken as optional", "get input"} {
		assert.Contains(t, warnings.Error(), want)
	}
}
