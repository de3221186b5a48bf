package blueprint_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/plan"
)

// forExamples checks a property on the same 200 examples in every run.
func forExamples[V any](t *testing.T, examples *rapid.Generator[V], property func(*testing.T, V)) {
	for seed := 1; seed <= 200 && !t.Failed(); seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { property(t, examples.Example(seed)) })
	}
}

// values makes JSON values whose text is full of what YAML gives a meaning to.
func values(depth int) *rapid.Generator[any] {
	kinds := []*rapid.Generator[any]{
		rapid.Just[any](nil),
		rapid.Bool().AsAny(),
		rapid.Map(rapid.Int64(), func(i int64) any { return json.Number(fmt.Sprint(i)) }),
		rapid.StringMatching(`(on|no|~|010|1e3|[-:#&*!{}<,'"\\ \t\n\x{a0}é東a-c]){0,6}`).AsAny(),
	}
	if depth > 0 {
		kinds = append(kinds,
			rapid.Map(rapid.SliceOfN(values(depth-1), 0, 4), func(items []any) any { return append([]any{}, items...) }),
			rapid.MapOfN(rapid.StringMatching(`[a-c<:. ]{0,3}`), values(depth-1), 0, 4).AsAny())
	}
	return rapid.OneOf(kinds...)
}

func TestAValueArrivesUnchangedByEveryRoute(t *testing.T) {
	forExamples(t, values(3), func(t *testing.T, value any) {
		list := asJSON(t, []any{value})
		declared := "\ninputs: {x: {default: " + list + "}}" + holding("{get_input: x}")
		for route, p := range map[string]*plan.Plan{
			"literal":   planned(t, holding(list), ""),
			"alias":     planned(t, "\ndsl_definitions: {a: &a "+list+"}"+holding("*a"), ""),
			"default":   planned(t, declared, ""),
			"given":     planned(t, declared, `{"x": `+list+`}`),
			"JSON text": planned(t, declared, asJSON(t, map[string]string{"x": list})),
		} {
			assert.Equal(t, list, config(t, p), route)
		}
	})
}

func TestConcatGivesTheSameTextEarlyOrLate(t *testing.T) {
	forExamples(t, values(2), func(t *testing.T, value any) {
		early := app(t, planned(t, holding("{concat: [a, "+asJSON(t, value)+"]}"), ""))
		late := app(t, planned(t, holding("{concat: [a, {get_attribute: [SELF, x]}]}"), ""))
		resolved, err := plan.Resolve(late.Properties, "app", plan.Lookup{Attribute: func(string, []any) (any, error) { return value, nil }})
		require.NoError(t, err)
		assert.Equal(t, early.Properties, resolved)
	})
}

func TestAGraphIsOrderedOrHasTheCycleThatIsNamed(t *testing.T) {
	const size = 8
	forExamples(t, rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 3*size), 0, 3), size, size), func(t *testing.T, graph [][]int) {
		body, targets := templates, map[string][]string{}
		for i, edges := range graph {
			name := fmt.Sprint("n", i)
			for _, target := range edges {
				if target /= 2; target < size && target != i {
					targets[name] = append(targets[name], fmt.Sprint("depends_on n", target))
				}
			}
			body += related(name, "", targets[name]...)
		}
		p, _, err := compile(t, header+body, "")
		if err != nil {
			_, named, _ := strings.Cut(problemsOf(t, err)[0].Message, "cycle: ")
			ring := strings.Split(named, " -> ")
			require.Greater(t, len(ring), 2)
			assert.Equal(t, ring[0], ring[len(ring)-1])
			for i, name := range ring[1:] {
				assert.Contains(t, targets[ring[i]], "depends_on "+name)
			}
			return
		}
		assert.Len(t, p.Nodes, size)
		assertSound(t, p)
	})
}

func TestADamagedBlueprintPlansOrIsRefused(t *testing.T) {
	original := strings.SplitAfter(string(readFile(t, "testdata", "tca.yaml")), "\n")
	forExamples(t, rapid.Custom(func(t *rapid.T) string {
		damaged := slices.Clone(original)
		i := rapid.IntRange(0, len(damaged)-1).Draw(t, "line")
		key, _, _ := strings.Cut(damaged[i], ":")
		damaged[i] = rapid.SampledFrom([]string{"", key + ":\n", key + ": []\n", key + ": {get_input: name}\n", "  " + damaged[i]}).Draw(t, "damage")
		return strings.Join(damaged, "")
	}), assertPlansOrIsRefused)
}

func FuzzParse(f *testing.F) {
	f.Add(string(readFile(f, "testdata", "tca.yaml")))
	f.Add(header + types + "\nnode_templates: {app: {type: child}}")
	f.Add(header + withInput("{default: a, constraints: [{pattern: a}, {in_range: [a, b]}]}"))
	f.Add(header + someInputs + holding("[&a {get_input: [tree, list, 0]}, {<<: *a},\u00a0{get_property: [SELF, image]}]"))
	f.Add(header + withLifecycle("start: {inputs: {a: {get_secret: s}}}"))
	f.Add(header + chainOfNodes(3))
	f.Fuzz(func(t *testing.T, source string) {
		assertPlansOrIsRefused(t, source)
		if _, _, err := blueprint.ParseInputs("inputs", []byte(source)); err != nil {
			assert.NotEmpty(t, problemsOf(t, err))
		}
	})
}

func assertPlansOrIsRefused(t *testing.T, source string) {
	b, _, err := blueprint.Parse("b.yaml", []byte(source))
	if err != nil {
		for _, problem := range problemsOf(t, err) {
			assert.NotContains(t, problem.Message, "\n")
			assert.Equal(t, "b.yaml", problem.File, problem.Message)
		}
		return
	}
	p, _, err := b.Plan(nil)
	if err != nil {
		assert.NotEmpty(t, problemsOf(t, err))
		return
	}
	assertSound(t, p)
}

// assertSound checks that p is in order and survives being stored.
func assertSound(t *testing.T, p *plan.Plan) {
	var before []string
	for _, node := range p.Nodes {
		assert.Subset(t, before, node.DependsOn)
		before = append(before, node.Name)
	}
	var stored *plan.Plan
	decoder := json.NewDecoder(strings.NewReader(asJSON(t, p)))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&stored))
	assert.Equal(t, p, stored)
}

func TestPlansShareNothing(t *testing.T) {
	b, _, err := blueprint.Parse("tca.yaml", readFile(t, "testdata", "tca.yaml"))
	require.NoError(t, err)
	first, _, err := b.Plan(nil)
	require.NoError(t, err)
	want := asJSON(t, first)

	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			p, _, err := b.Plan(map[string]any{"name": "other"})
			if !assert.NoError(t, err) {
				return
			}
			for _, node := range p.Nodes {
				clear(node.Ancestors)
				for _, value := range node.Properties {
					fields, _ := value.(map[string]any)
					clear(fields)
				}
			}
		})
	}
	group.Wait()

	again, _, err := b.Plan(nil)
	require.NoError(t, err)
	assert.Equal(t, want, asJSON(t, again))
}
