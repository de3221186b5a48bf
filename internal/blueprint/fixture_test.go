package blueprint_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/plan"
)

// header is the first two lines of most blueprints in these tests.
const header = `tosca_definitions_version: cloudify_dsl_1_3
imports: [plugin:k8splugin, plugin:clamppolicyplugin, plugin:relationshipplugin]`

// anyNode makes a blueprint complete.
const anyNode = "\nnode_templates: {app: {type: cloudify.nodes.Root}}"

// holding returns a node named app that holds config on its own second line, from column 5.
func holding(config string) string {
	return "\nnode_templates: {app: {type: dcae.nodes.ContainerizedComponent, properties: {image: i, application_config:\n    " + config + "\n  }}}"
}

func readFile(t testing.TB, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return content
}

// compile parses and plans a whole source, with inputs in JSON.
func compile(t testing.TB, source, inputs string) (*plan.Plan, blueprint.Problems, error) {
	t.Helper()
	given, _, err := blueprint.ParseInputs("inputs.json", []byte(inputs))
	require.NoError(t, err)
	b, warnings, err := blueprint.Parse("b.yaml", []byte(source))
	if err != nil {
		return nil, warnings, err
	}
	p, more, err := b.Plan(given.Values)
	return p, append(warnings, more...), err
}

// planned returns the plan of header and body, which must bring no problem at all.
func planned(t testing.TB, body, inputs string) *plan.Plan {
	t.Helper()
	p, warnings, err := compile(t, header+body, inputs)
	require.NoError(t, err)
	require.Empty(t, warnings)
	return p
}

func app(t testing.TB, p *plan.Plan) plan.Node {
	t.Helper()
	node, ok := p.Node("app")
	require.True(t, ok)
	return node
}

func config(t testing.TB, p *plan.Plan) string {
	t.Helper()
	return asJSON(t, app(t, p).Properties["application_config"])
}

func asJSON(t testing.TB, value any) string {
	t.Helper()
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	require.NoError(t, encoder.Encode(value))
	return strings.TrimSpace(out.String())
}

func lines(problems blueprint.Problems) (all []string) {
	for _, p := range problems {
		all = append(all, p.String())
	}
	return all
}

func problemsOf(t testing.TB, err error) blueprint.Problems {
	t.Helper()
	var problems blueprint.Problems
	require.ErrorAs(t, err, &problems)
	return problems
}

// assertRefused takes bodies by the one error that Parse must find in each.
func assertRefused(t *testing.T, bodies map[string]string) {
	t.Helper()
	for want, body := range bodies {
		t.Run(want, func(t *testing.T) {
			_, _, err := blueprint.Parse("b.yaml", []byte(header+body))
			problems := problemsOf(t, err)
			assert.Len(t, problems, 1)
			assert.Contains(t, problems[0].String(), want)
			assert.Positive(t, problems[0].Line)
		})
	}
}

// assertWarned takes bodies by the one warning that each must plan with.
func assertWarned(t *testing.T, bodies map[string]string) {
	t.Helper()
	for want, body := range bodies {
		t.Run(want, func(t *testing.T) {
			_, warnings, err := compile(t, header+body, "")
			require.NoError(t, err)
			require.Len(t, warnings, 1)
			assert.Contains(t, warnings[0].String(), want)
		})
	}
}
