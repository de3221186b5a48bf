// Package crash_test holds Loopwright to its promise: with a fault at every step, and in a seeded
// random run of crashes and outages. It judges by the outside systems. docs/reliability.md has the figures.
package crash_test

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
)

var (
	full = flag.Bool("full", false, "fault each activity in every workflow that has it, and make the random runs 1,000 operations long")
	seed = flag.Uint64("seed", 1, "of the random runs")

	programs harness.Programs
)

func TestMain(m *testing.M) {
	defer programs.Remove()
	m.Run()
}

func fixture(t testing.TB, name string) string {
	content, err := os.ReadFile(filepath.Join("testdata", name+".yaml"))
	require.NoError(t, err)
	return string(content)
}

// registerTypes adds the node types that the blueprints of allotments import.
func registerTypes(t testing.TB, s *harness.Server) {
	body := harness.JSON(t, map[string]any{"owner": "test", "typeName": "types.yaml", "blueprintTemplate": fixture(t, "types")})
	require.Equal(t, http.StatusOK, harness.Do(t, http.MethodPost, s.URL("/dcae-service-types"), body).Status)
}

// registerMux adds a provider of tunnels that something else runs.
func registerMux(t testing.TB, s *harness.Server, controllerURL string, capacity int) {
	reply := harness.Do(t, http.MethodPut, s.URL("/api/v1/providers/mux"),
		fmt.Sprintf(`{"type": "test.Mux", "controller": %q, "capacity": %d}`, controllerURL, capacity))
	require.Equal(t, http.StatusCreated, reply.Status, reply.Body)
}

type consulKey struct {
	Key   string
	Value []byte
	Flags uint64
}

// keysIn asks Consul itself.
func keysIn(t testing.TB, consul, prefix string) []consulKey {
	reply := harness.Do(t, http.MethodGet, "http://"+consul+"/v1/kv/"+prefix+"?recurse", "")
	if reply.Status == http.StatusNotFound {
		return nil
	}
	return harness.Decode[[]consulKey](t, reply, http.StatusOK)
}

// difference lists what is missing and what is surplus. A line that is there twice is surplus once.
func difference(wanted, found []string) (problems []string) {
	surplus := slices.Clone(found)
	for _, line := range wanted {
		if at := slices.Index(surplus, line); at >= 0 {
			surplus = slices.Delete(surplus, at, at+1)
		} else {
			problems = append(problems, "missing: "+line)
		}
	}
	for _, line := range surplus {
		problems = append(problems, "surplus: "+line)
	}
	return problems
}

func printRow(cells ...any) {
	var row strings.Builder
	for _, cell := range cells {
		fmt.Fprint(&row, "| ", cell, " ")
	}
	fmt.Println(row.String() + "|")
}
