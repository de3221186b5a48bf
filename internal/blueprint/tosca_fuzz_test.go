package blueprint_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"

	"github.com/loopwright/loopwright/internal/blueprint"
)

// toscaSeeds are pairs of an entry file and the types.yaml that it imports.
func toscaSeeds(t testing.TB) [][2]string {
	types := string(readFile(t, "testdata", "tosca", "types.yaml"))
	provider := string(readFile(t, "testdata", "tosca", "provider.yaml"))
	const (
		generated = "metadata: {nsd_id: a}\n"
		mappings  = "substitution_mappings: {node_type: acme.service.Mux, properties: {size: [n]}, attributes: {x: [app, tosca_id]}," +
			" capabilities: {tunnels: [a, web]}, requirements: {dependency: [app, peer]}}"
	)
	hosted := servers + topology(twoServers+"twin: {copy: a}, app: {type: App, properties: {x: [{get_property: [HOST, zone]}, {get_attribute: [SELF, peer, port]},"+
		" {join: [[{get_input: n}], a]}, {get_property: [SELF, where, user]}]}, requirements: [host: {node_filter: {properties: [zone: b]}}, peer: {node: b, relationship: r}]}",
		"inputs: {n: {type: integer, default: 1}}", "relationship_templates: {r: {type: ConnectsTo, interfaces: {Configure: {add_target: {implementation: http,"+
			" inputs: {body: [{get_attribute: [TARGET, ip]}, {get_property: [SELF, credential]}]}}}}}}", mappings)
	return [][2]string{
		{provider, types},
		{string(readFile(t, "testdata", "tosca", "consumer.yaml")), types},
		{toscaHeader + hosted, types},
		{toscaHeader + generated + hosted, types},
		{toscaHeader + servers + topology("z: {type: Server}, app: {type: acme.service.Mux, requirements: [dependency: z]}"), types + strings.TrimPrefix(hosted, servers)},
		{
			toscaHeader + generated + topology("app: {type: acme.service.Mux, metadata: {category: Allotted Resource}}", "outputs: {o: {value: {get_attribute: [app, c, id]}}}"),
			types + topology("c: {type: Root, properties: {providing_service_uuid: {get input: size}}}", "substitution_mappings: {node_type: acme.service.Mux}"),
		},
	}
}

func FuzzLoad(f *testing.F) {
	for _, seed := range toscaSeeds(f) {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(assertLoadsOrIsRefused)
}

// Changing bytes mostly breaks the YAML. Moving whole values about reaches the code behind it.
func TestTOSCAWithValuesInTheWrongPlaces(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	seeds := toscaSeeds(t)
	for range 300 {
		var roots [2]yaml.Node
		var all []*yaml.Node
		for i, source := range seeds[random.IntN(len(seeds))] {
			require.NoError(t, yaml.Unmarshal([]byte(source), &roots[i]))
			all = appendNodes(all, roots[i].Content[0])
		}
		for range 1 + random.IntN(2) {
			replacement := &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
			if random.IntN(5) > 0 {
				replacement = copyNode(all[random.IntN(len(all))])
			}
			*all[random.IntN(len(all))] = *replacement
		}
		entry, err := yaml.Marshal(&roots[0])
		require.NoError(t, err)
		imported, err := yaml.Marshal(&roots[1])
		require.NoError(t, err)
		assert.NotPanics(t, func() { assertLoadsOrIsRefused(t, string(entry), string(imported)) }, "%s---\n%s", entry, imported)
	}
}

func appendNodes(all []*yaml.Node, node *yaml.Node) []*yaml.Node {
	for _, child := range node.Content {
		all = appendNodes(all, child)
	}
	return append(all, node)
}

func copyNode(node *yaml.Node) *yaml.Node {
	copied := &yaml.Node{Kind: node.Kind, Style: node.Style, Value: node.Value}
	for _, child := range node.Content {
		copied.Content = append(copied.Content, copyNode(child))
	}
	return copied
}

func assertLoadsOrIsRefused(t *testing.T, entry, imported string) {
	b, _, err := blueprint.Load(toscaSource(t, entry, "types.yaml", imported))
	if err != nil {
		for _, problem := range problemsOf(t, err) {
			assert.NotContains(t, problem.Message, "\n")
			assert.Positive(t, problem.Line, problem.Message)
		}
		return
	}
	locate := b.Locator()
	assert.Positive(t, locate.Secret("s", "message").Line)
	for _, node := range b.Sketch("?", true).Nodes {
		assert.Positive(t, locate.Finding("node "+node.Name+": a.b is wrong").Line)
	}
	if p, _, err := b.Plan(nil); err != nil {
		assert.NotEmpty(t, problemsOf(t, err))
	} else {
		assertSound(t, p)
	}
}
