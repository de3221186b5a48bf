package e2e_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/corpustest"
	"github.com/loopwright/loopwright/tests/harness"
)

// realPackages has, for each allotted node, a part of the description of each provider that it names.
var realPackages = map[string]map[string][]string{
	"service-Vcperescust-templates": {
		"BRG_2019-10-01 03:23:27.409 0":         {"org.openecomp.service.Demovcpevbrgemu, UUID 2d76d939"},
		"TunnelXConn_2019-10-01 03:23:27.409 0": {"org.openecomp.service.Demovcpevgmux, UUID 6845e325"},
	},
	"service-ServiceFdnt-with-allotted.csar": {"Allotted resource Contrail Route 1": {"12412414, UUID 456476"}},
	"service-AlService-csar.csar": {
		"AllotedResourcevf 0": {"serviceal, UUID 5e5f2d34"},
		"al_vf 0":             {"Service, UUID 31ae5d10", "serviceal, UUID d51a32e2"},
		"al_vf 1":             {"Service, UUID 31ae5d10", "serviceal, UUID d51a32e2"},
	},
	"service-Service1104-csar.csar": {"rege1802pnf 0": {"no provider is named"}},
	"service-VdbePx-csar.csar":      {},
	"vcpe-etsi-ns.csar":             {},
}

func TestOfflinePlansOfRealPackages(t *testing.T) {
	corpus := corpustest.TOSCA(t)
	entries, err := os.ReadDir(corpus)
	require.NoError(t, err)
	require.Len(t, entries, len(realPackages)+1, "the packages and their index")
	for name, want := range realPackages {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d, file := newDesk(t, nil), filepath.Join(corpus, name)
			validated, shown, asJSON := d.run("", "validate", file), d.run("", "plan", file), d.run("", "plan", file, "--output", "json")
			for _, got := range []outcome{validated, shown, asJSON} {
				require.Zero(t, got.status, got.stderr)
				assert.NotContains(t, got.stdout+got.stderr, "a plain site would refuse it")
				assert.Contains(t, got.stdout+got.stderr, "(an install would be refused)")
			}
			assert.Equal(t, len(want) == 0, strings.Contains(shown.stdout, "no allotted resources"))

			var planned struct {
				Resources []struct{ Node, Wanted string } `json:"allotted_resources"`
			}
			require.NoError(t, json.Unmarshal([]byte(asJSON.stdout), &planned))
			require.NotNil(t, planned.Resources)
			wanted := map[string]string{}
			for _, r := range planned.Resources {
				wanted[r.Node] += r.Wanted + "\n"
				assert.Contains(t, validated.stdout, r.Wanted)
				assert.Contains(t, shown.stdout, r.Wanted)
			}
			assert.Equal(t, slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(wanted)))
			for node, providers := range want {
				for _, provider := range providers {
					assert.Contains(t, wanted[node], provider)
				}
			}
			if archive, err := os.ReadFile(file); err == nil {
				assert.Equal(t, shown.stdout, d.run(string(archive), "plan", "-").stdout)
			}
		})
	}
}

const (
	poolTypes = `tosca_definitions_version: tosca_simple_yaml_1_3
node_types:
  Pool: {derived_from: onap.nodes.Service, capabilities: {seats: onap.capabilities.AllottedResourceProvider}}
  Seat: {derived_from: onap.nodes.Resource, requirements: [pool: {capability: onap.capabilities.AllottedResourceProvider, node: Pool}]}
`
	poolService = `tosca_definitions_version: tosca_simple_yaml_1_3
imports: [types.yaml]
topology_template:
  substitution_mappings: {node_type: Pool}
  node_templates:
    idle: {type: tosca.nodes.Root}
`
	seatService = `tosca_definitions_version: tosca_simple_yaml_1_3
imports: [types.yaml]
topology_template:
  node_templates:
    seat: {type: Seat}
`
)

func TestPackagesInFoldersAndOnAServer(t *testing.T) {
	t.Parallel()
	d := desk{t, t.TempDir()}
	for name, content := range map[string]string{
		"catalogue/types.yaml": poolTypes, "catalogue/pool.yaml": poolService, "lone.yaml": seatService,
		"services/seat.yaml": strings.Replace(seatService, "types.yaml", "../catalogue/types.yaml", 1),
		"unpacked/seat.yaml": strings.Replace(seatService, "types.yaml", "lib/types.yaml", 1), "unpacked/lib/types.yaml": poolTypes,
	} {
		require.NoError(t, os.MkdirAll(filepath.Join(d.dir, filepath.Dir(name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(d.dir, name), []byte(content), 0o600))
	}
	succeeds := func(args ...string) string {
		got := d.run("", args...)
		require.Zero(t, got.status, got.stderr)
		return got.stdout
	}
	assert.Regexp(t, `^lone.yaml:2:\d+: .*types.yaml`, d.run("", "validate", "lone.yaml").stderr)
	assert.Contains(t, succeeds("validate", "lone.yaml", "--catalog", "catalogue"), "Providing type Pool, in the catalogue: pool.yaml\n")
	assert.Contains(t, succeeds("plan", filepath.Join(d.dir, "services", "seat.yaml")), "seat (pool) needs a provider of type Pool\n")
	assert.Equal(t, 1, desk{t, filepath.Join(d.dir, "services")}.run("", "validate", "seat.yaml").status, "imports stay under the working directory")

	s := serve(t, "")
	upload := func(name, content string) string {
		reply := harness.Do(t, http.MethodPost, s.URL("/api/v1/service-types?name="+name), content, "Content-Type", "application/yaml")
		return harness.Decode[struct{ ID string }](t, reply, http.StatusOK).ID
	}
	assert.Regexp(t, `^lone.yaml:2:\d+: .*types.yaml`, d.run("", "plan", "lone.yaml", "--server", s.URL("")).stderr)
	upload("types", poolTypes)
	s.Succeeds(s.Install("pool-1", upload("pool", poolService), nil))
	for _, file := range []string{"lone.yaml", "services/seat.yaml", "unpacked"} {
		assert.Contains(t, succeeds("validate", file, "--server", s.URL("")), "Providing type Pool, among the providers: pool-1\n")
		assert.Contains(t, succeeds("plan", file, "--server", s.URL("/")), "Homing would take 1 of seats from pool-1\n")
	}
	assert.Regexp(t, `^services/seat.yaml:5:5: warning: `, d.run("", "validate", "services/seat.yaml", "--server", s.URL("")).stderr)
	assert.Contains(t, d.run("", "plan", "lone.yaml", "--server", s.URL(""), "--catalog", "catalogue").stderr, "give --server without")
}
