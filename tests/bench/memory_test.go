package bench_test

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/examples"
	"github.com/loopwright/loopwright/tests/harness"
)

var soak = flag.Duration("soak", 0, "how long BenchmarkMemory keeps 10,000 deployments busy; with 0 it installs none")

// megabytes reads a figure such as VmRSS from the kernel.
func megabytes(b *testing.B, s *harness.Server, name string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.PID()))
	if err != nil {
		b.Skip("it reads /proc, which needs Linux")
	}
	kibibytes, err := strconv.ParseFloat(regexp.MustCompile(name + `:\s+(\d+)`).FindStringSubmatch(string(status))[1], 64)
	require.NoError(b, err)
	return kibibytes * 1024 / 1e6
}

// absolute adds a row that has a limit, and no baseline.
func absolute(name, unit string, figures []float64, limit float64) {
	table = append(table, fmt.Sprintf("| %s | %s%s (%s–%s) | | | | < %g%[3]s | %[7]s |",
		name, figure(median(figures)), unit, figure(slices.Min(figures)), figure(slices.Max(figures)), limit, verdict(median(figures) < limit)))
}

// newBinary has the default configuration, but for a program that the example's image stands for.
func newBinary(b *testing.B) *harness.Server {
	return harness.New(b, programs.Path(b, "./cmd/loopwright"), harness.Options{Config: `process: {images: {"loopwright.example/sample-tca:*": {command: [/bin/true]}}}`})
}

func BenchmarkStart(b *testing.B) {
	const idleFor = 3 * time.Second
	var first, again, idle []float64
	for b.Loop() {
		s := newBinary(b)
		first = append(first, took(func() { s.Start() }))
		<-time.After(idleFor)
		idle = append(idle, megabytes(b, s, "VmRSS"))
		s.Kill()
		again = append(again, took(func() { s.Start() }))
		s.Kill()
	}
	b.ReportMetric(0, "ns/op")
	absolute("Ready, on an empty data directory", milliseconds, first, 2000)
	absolute("Ready, after `kill -9`", milliseconds, again, 2000)
	absolute("Resident memory, idle", " MB", idle, 350)
}

// The components have no replicas, since their processes are not what is measured.
func BenchmarkMemory(b *testing.B) {
	const deployments, changeEvery = 10_000, 120
	if *soak == 0 {
		b.Skip("it takes over half an hour: ask for it with -soak 20m")
	}
	s, c, none := newBinary(b), newCaller(b), harness.Inputs{"replicas": 0}
	s.Start()
	s.PutPolicy(policyID, harness.PolicyConfig(b))
	install := c.installer(s, string(examples.Blueprint()), none, 250*time.Millisecond)
	for done := 0; done < deployments; done += deployments / 10 {
		rate(b, deployments/10, 32, install)
		fmt.Printf("%d deployments: %.0f MB\n", done+deployments/10, megabytes(b, s, "VmRSS"))
	}

	// Each second, one more is installed and uninstalled. Every two minutes, the policy of all changes.
	var resident []float64
	order, url := harness.Order(b, s.RegisterType(string(examples.Blueprint())), none), s.URL("/dcae-deployments/passing")
	for end, ticks := time.Now().Add(*soak), time.Tick(time.Second); time.Now().Before(end); <-ticks {
		require.NoError(b, c.operate(http.MethodPut, url, order, 100*time.Millisecond))
		require.NoError(b, c.operate(http.MethodDelete, url, "", 100*time.Millisecond))
		if resident = append(resident, megabytes(b, s, "VmRSS")); len(resident)%changeEvery == 1 {
			s.PutPolicy(policyID, fmt.Sprintf(`{"version": %d, %s`, len(resident), harness.PolicyConfig(b)[1:]))
			fmt.Printf("round %d of the soak: %.0f MB\n", len(resident), resident[len(resident)-1])
		}
	}
	quarter := len(resident) / 4
	absolute("Resident memory with 10,000 deployments, first quarter of the soak", " MB", resident[:quarter], 600)
	absolute("The same, last quarter", " MB", resident[len(resident)-quarter:], 600)
	absolute("The last quarter over the first", "", []float64{median(resident[len(resident)-quarter:]) / median(resident[:quarter])}, 1.1)
	absolute("Resident memory at its peak", " MB", []float64{megabytes(b, s, "VmHWM")}, 600)
	s.Kill()
	absolute("Ready with 10,000 deployments, after `kill -9`", milliseconds, []float64{took(func() { s.Start() })}, 2000)
	fmt.Printf("data directory: %s\n", sizes(b, s.DataDir(), "loopwright.db", "temporal.db"))
}

func sizes(b *testing.B, dir string, files ...string) (lines []string) {
	for _, file := range files {
		info, err := os.Stat(dir + "/" + file)
		require.NoError(b, err)
		lines = append(lines, fmt.Sprintf("%s %d MB", file, info.Size()/1e6))
	}
	return lines
}
