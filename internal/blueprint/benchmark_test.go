package blueprint_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/corpustest"
)

func parseAndPlan(b *testing.B, source []byte) {
	b.SetBytes(int64(len(source)))
	b.ReportAllocs()
	for b.Loop() {
		parsed, _, err := blueprint.Parse("b.yaml", source)
		require.NoError(b, err)
		_, _, err = parsed.Plan(nil)
		require.NoError(b, err)
	}
}

func BenchmarkTCA(b *testing.B) {
	parseAndPlan(b, readFile(b, "testdata", "tca.yaml"))
}

func BenchmarkRealTCA(b *testing.B) {
	parseAndPlan(b, readFile(b, corpustest.Blueprints(b), "onap-k8s-tcagen2-clampnode.yaml"))
}

// The bytes per second should hardly fall as the blueprint grows.
func BenchmarkChainOfNodes(b *testing.B) {
	for _, n := range []int{50, 500, 5000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) { parseAndPlan(b, []byte(header+chainOfNodes(n))) })
	}
}
