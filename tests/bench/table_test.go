// Package bench_test measures Loopwright beside a baseline, row by row. docs/performance.md has the command and the figures.
package bench_test

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed"
)

var (
	programs harness.Programs
	table    []string
)

func TestMain(m *testing.M) {
	code := testbed.Main(m)
	programs.Remove()
	if len(table) > 0 {
		fmt.Println("\n| Work | Median | Beside | Median | Ratio (range) | Reach | Met |\n|---|---|---|---|---|---|---|")
	}
	for _, line := range table {
		fmt.Println(line)
	}
	os.Exit(code)
}

// side is one of the things that are measured in each round.
type side struct {
	name    string
	measure func() float64
	// reach bounds the ratio of the first side to this one: from below for a rate, and from above for a time.
	reach float64
}

const perSecond, milliseconds = "/s", " ms"

// compare measures the sides in turn, each round beginning with the next, and adds a row to the table for each but the first.
func compare(b *testing.B, unit string, sides ...side) {
	figures := make([][]float64, len(sides))
	for round := 0; b.Loop(); round++ {
		for turn := range sides {
			i := (round + turn) % len(sides)
			runtime.GC()
			figures[i] = append(figures[i], sides[i].measure())
		}
	}
	b.ReportMetric(0, "ns/op")
	for i, beside := range sides[1:] {
		ratios := make([]float64, b.N)
		for round := range ratios {
			ratios[round] = figures[0][round] / figures[i+1][round]
		}
		bound, met := "≤", median(ratios) <= beside.reach
		if unit == perSecond {
			bound, met = "≥", median(ratios) >= beside.reach
		}
		table = append(table, fmt.Sprintf("| %s | %s%s | %s | %s%[3]s | %.2[6]f (%.2f–%.2f) | %s %g | %s |",
			sides[0].name, figure(median(figures[0])), unit, beside.name, figure(median(figures[i+1])),
			median(ratios), slices.Min(ratios), slices.Max(ratios), bound, beside.reach, verdict(met)))
	}
}

func verdict(met bool) string {
	if met {
		return "Yes"
	}
	return "**No**"
}

func figure(value float64) string {
	if value < 100 {
		return fmt.Sprintf("%.3g", value)
	}
	return fmt.Sprintf("%.0f", value)
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// took is in milliseconds.
func took(work func()) float64 {
	began := time.Now()
	work()
	return time.Since(began).Seconds() * 1000
}

// typically returns the median of some runs of work, one after another.
func typically(runs int, work func()) float64 {
	times := make([]float64, runs)
	for i := range times {
		times[i] = took(work)
	}
	return median(times)
}
