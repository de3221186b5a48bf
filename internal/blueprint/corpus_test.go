package blueprint_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/corpustest"
)

// cloudifyResult is what Cloudify's own parser made of a blueprint, less type defaults.
type cloudifyResult struct {
	Inputs map[string]any
	Nodes  map[string]struct {
		Type            string
		DependsOn       []string `json:"depends_on"`
		Properties      map[string]any
		OperationInputs map[string]map[string]any `json:"operation_inputs"`
	}
}

func readFile(t testing.TB, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return content
}

func TestRealBlueprintsPlanAsInCloudify(t *testing.T) {
	corpus := corpustest.Blueprints(t)
	results, err := filepath.Glob(filepath.Join(corpus, "expected", "*.json"))
	require.NoError(t, err)
	require.Len(t, results, 108)

	for _, path := range results {
		file := strings.TrimSuffix(filepath.Base(path), ".json") + ".yaml"
		t.Run(file, func(t *testing.T) {
			var want cloudifyResult
			decoder := json.NewDecoder(bytes.NewReader(readFile(t, path)))
			decoder.UseNumber()
			require.NoError(t, decoder.Decode(&want))

			b, _, err := blueprint.Parse(file, readFile(t, corpus, file))
			require.NoError(t, err)
			p, _, err := b.Plan(want.Inputs)
			require.NoError(t, err)

			require.Len(t, p.Nodes, len(want.Nodes))
			for _, got := range p.Nodes {
				node := want.Nodes[got.Name]
				assert.Equal(t, node.Type, got.Type)
				assert.Equal(t, node.DependsOn, got.DependsOn)
				assert.Equal(t, node.OperationInputs, got.OperationInputs)
				for name, value := range node.Properties {
					assert.Contains(t, got.Properties, name)
					assert.Equal(t, value, got.Properties[name], "property %s of %s", name, got.Name)
				}
			}
		})
	}
}
