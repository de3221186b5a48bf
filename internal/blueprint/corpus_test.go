package blueprint_test

import (
	"bytes"
	"encoding/json"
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

func TestRealBlueprintsThatCloudifyRefuses(t *testing.T) {
	corpus := corpustest.Blueprints(t)
	const plans = ""
	for name, want := range map[string]string{
		"clamp-not-recognized":                              plans,
		"plugin-test-blueprint-laika-dmaap-pubs-rendered":   plans,
		"plugin-test-blueprint-laika-dmaap-subs-rendered":   plans,
		"plugin-test-blueprint-laika-dmaap-pubsub-rendered": plans,
		"clamp-blueprint-with-microservice-chain":           "add plugin:clamppolicyplugin to imports",
		"clamp-blueprint-with-microservice-chain-2019-05":   "add plugin:clamppolicyplugin to imports",
		"clamp-holmes":               "add plugin:dcaepolicyplugin to imports",
		"clamp-holmes-old-style-ms":  "add plugin:dcaepolicyplugin to imports",
		"clamp-tca-3-2019-05":        "the type clamp.nodes.policy has one",
		"onap-k8s-pm-mapper-2020-08": "the type dcae.nodes.ContainerizedServiceComponentUsingDmaap has one",
		"onap-prh-service-rendered":  `did you mean "prh_subscribe_url"?`,
	} {
		t.Run(name, func(t *testing.T) {
			b, _, err := blueprint.Parse(name, readFile(t, corpus, name+".yaml"))
			if want != plans {
				assert.ErrorContains(t, err, want)
				return
			}
			require.NoError(t, err)
			inputs := map[string]any{}
			if _, _, err := b.Plan(nil); err != nil {
				for _, missing := range problemsOf(t, err) {
					inputs[strings.Split(missing.Message, `"`)[1]] = "x"
				}
			}
			_, _, err = b.Plan(inputs)
			assert.NoError(t, err)
		})
	}
}
