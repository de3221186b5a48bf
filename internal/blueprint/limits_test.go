package blueprint_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/blueprint"
)

// series repeats a line n times, with THIS counting from 1 and LAST one behind.
func series(n int, line string) string {
	var out strings.Builder
	for i := range n {
		out.WriteString(strings.ReplaceAll(strings.ReplaceAll(line, "THIS", fmt.Sprint(i+1)), "LAST", fmt.Sprint(i)))
	}
	return out.String()
}

func nested(n int, opening, core, closing string) string {
	return strings.Repeat(opening, n) + core + strings.Repeat(closing, n)
}

func chainOfNodes(n int) string {
	return templates + related("n0", "") + series(n-1, `
  nTHIS:
    type: dcae.nodes.ContainerizedServiceComponent
    properties: {image: i, service_component_type: s}
    relationships: [{type: cloudify.relationships.depends_on, target: nLAST}]`)
}

func TestLimits(t *testing.T) {
	const (
		expansion = "pass the limit of 16 MiB"
		depth     = "deeper than the limit of 100 levels"
	)
	long := strings.Repeat("x", 1000)
	for name, c := range map[string]struct{ body, want string }{
		"size":              {"\n#" + strings.Repeat("x", 2<<20), "larger than the limit of 2 MiB"},
		"key":               {"\n? " + long + long + "\n: 1", "longer than the limit of 1024 bytes"},
		"tag directive":     {"\n...\n%TAG ! x\n---", "%TAG directives are not supported"},
		"flow nesting":      {"\na: " + strings.Repeat("[", 100_000), depth},
		"block nesting":     {"\na:\n" + strings.Repeat("- ", 100_000), depth},
		"nesting by alias":  {"\na0: &a0 x" + series(200, "\naTHIS: &aTHIS [*aLAST]"), depth},
		"nesting by input":  {"\ninputs: {x: {default: " + nested(60, "[", "", "]") + "}}" + holding(nested(60, "[", "{get_input: x}", "]")), depth},
		"inheritance":       {"\nnode_types:\n  t0: {}" + series(200, "\n  tTHIS: {derived_from: tLAST}") + anyNode, depth},
		"alias bomb":        {"\na0: &a0 x" + series(40, "\naTHIS: &aTHIS [*aLAST, *aLAST]"), expansion},
		"merge bomb":        {"\na0: &a0 {x: 1}" + series(40, "\naTHIS: &aTHIS {<<: [*aLAST, *aLAST]}"), expansion},
		"data type bomb":    {"\ndata_types:\n  t0: {}" + series(40, "\n  tTHIS: {properties: {a"+long+": {type: tLAST}, b: {type: tLAST}}}") + anyNode, expansion},
		"input bomb":        {"\ninputs:\n  i0: {default: " + long + "}" + series(40, "\n  iTHIS: {default: {concat: [{get_input: iLAST}, {get_input: iLAST}]}}") + holding("{get_input: i40}"), expansion},
		"property bomb":     {holding("[" + long + series(40, ", [{get_property: [SELF, application_config, LAST]}, {get_property: [SELF, application_config, LAST]}]") + "]"), expansion},
		"escaping bomb":     {holding(nested(28, "{concat: [[", `'\'`, "]]}")), expansion},
		"pattern bomb":      {"\ninputs:" + series(3, "\n  iTHIS: {constraints: [{pattern: '"+strings.Repeat("a{999}", 160)+"'}]}") + anyNode, expansion},
		"chain of inputs":   {"\ninputs:\n  i0: {default: x}" + series(200, "\n  iTHIS: {default: {get_input: iLAST}}") + holding("{get_input: i200}"), "leads through more than 100 others"},
		"nodes":             {templates + series(5001, "\n  nTHIS:"), "more than the limit of 5000"},
		"product of counts": {templates + related("n0", "") + series(20, related("nTHIS", "instances: {deploy: 1000}", "contained_in nLAST")), "limit of 10000 instances"},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := compile(t, header+c.body, "")
			assert.ErrorContains(t, err, c.want)
		})
	}
}

func TestTheLargestGraphPlans(t *testing.T) {
	assert.Len(t, planned(t, chainOfNodes(5000), "").Nodes, 5000)
}

func TestThousandsOfProblemsAreAllKept(t *testing.T) {
	_, _, err := compile(t, header+"\ninputs:"+series(3000, "\n  some_input_THIS:")+holding("["+series(3000, "{get_input: some_inpot_THIS},")+"]"), "")
	problems := problemsOf(t, err)
	assert.Len(t, problems, 3000)
	assert.Contains(t, problems[0].Message, `(did you mean "some_input_1"?)`)
}

func TestLimitsOnGivenInputs(t *testing.T) {
	b, _, err := blueprint.Parse("b.yaml", []byte(header+"\ninputs: {x: }"+anyNode))
	require.NoError(t, err)
	var deep any
	for range 200 {
		deep = []any{deep}
	}
	for want, value := range map[string]any{
		`input "x" nests deeper than the limit`: deep,
		`input "x" is not a JSON value`:         make(chan int),
		"pass the limit of 16 MiB":              strings.Repeat("x", 16<<20),
	} {
		_, _, err := b.Plan(map[string]any{"x": value})
		assert.ErrorContains(t, err, want)
	}
}
