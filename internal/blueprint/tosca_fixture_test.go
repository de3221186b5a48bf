package blueprint_test

import (
	"archive/zip"
	"bytes"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/plan"
)

const toscaVersion = "tosca_definitions_version: tosca_simple_yaml_1_3\n"

// toscaHeader is the first two lines of most templates in these tests.
const toscaHeader = toscaVersion + "imports: [types.yaml]\n"

const (
	providerCapability = "onap.capabilities.AllottedResourceProvider"
	// created is what makes a type or a template creatable.
	created = "interfaces: {Standard: {create: http}}"
)

// toscaSource has the sample types beside it, and further files as pairs of name and content.
func toscaSource(t testing.TB, content string, files ...string) blueprint.Source {
	t.Helper()
	folder := fstest.MapFS{"types.yaml": {Data: readFile(t, "testdata", "tosca", "types.yaml")}}
	for i := 0; i < len(files); i += 2 {
		folder[files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
	}
	return blueprint.Source{File: "t.yaml", Content: []byte(content), Folder: folder}
}

func load(t testing.TB, source blueprint.Source, inputs string) (*plan.Plan, blueprint.Problems, error) {
	t.Helper()
	given, _, err := blueprint.ParseInputs("inputs.json", []byte(inputs))
	require.NoError(t, err)
	b, warnings, err := blueprint.Load(source)
	if err != nil {
		return nil, warnings, err
	}
	p, more, err := b.Plan(given.Values)
	return p, append(warnings, more...), err
}

// loaded returns the plan of a source that must bring no problem at all.
func loaded(t testing.TB, source blueprint.Source, inputs string) *plan.Plan {
	t.Helper()
	p, warnings, err := load(t, source, inputs)
	require.NoError(t, err)
	require.Empty(t, warnings)
	return p
}

func toscaPlan(t testing.TB, body string) *plan.Plan {
	t.Helper()
	return loaded(t, toscaSource(t, toscaHeader+body), "")
}

// topology puts node templates, in flow style, on a line of their own.
func topology(templates string, sections ...string) string {
	return strings.Join(append([]string{"\ntopology_template:", "node_templates: {" + templates + "}"}, sections...), "\n  ")
}

// typed defines the type T, and a node app that has it.
func typed(definition, template string, sections ...string) string {
	return "node_types: {T: {" + definition + "}}" + topology("app: {type: T, "+template+"}", sections...)
}

func nodeNamed(t testing.TB, p *plan.Plan, name string) plan.Node {
	t.Helper()
	node, found := p.Node(name)
	require.True(t, found, name)
	return node
}

// assertTOSCARefused takes bodies by the one error that each must bring.
func assertTOSCARefused(t *testing.T, bodies map[string]string) {
	t.Helper()
	for want, body := range bodies {
		t.Run(want, func(t *testing.T) {
			_, _, err := load(t, toscaSource(t, toscaHeader+body), "")
			problems := problemsOf(t, err)
			assert.Len(t, problems, 1)
			assert.Contains(t, problems[0].String(), want)
			assert.Positive(t, problems[0].Line)
		})
	}
}

// zipped makes a CSAR of pairs of name and content. The first is its entry.
func zipped(t testing.TB, files ...string) []byte {
	t.Helper()
	files = append(files, "TOSCA-Metadata/TOSCA.meta", "TOSCA-Meta-File-Version: 1.0\nCSAR-Version: 1.1\nCreated-By: test\nEntry-Definitions: "+files[0]+"\n")
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for i := 0; i < len(files); i += 2 {
		file, err := archive.Create(files[i])
		require.NoError(t, err)
		_, err = file.Write([]byte(files[i+1]))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return out.Bytes()
}
