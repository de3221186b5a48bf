package blueprint_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/corpustest"
)

func realPackage(t testing.TB, name string) blueprint.Source {
	t.Helper()
	if filepath.Ext(name) == ".csar" {
		return blueprint.Source{File: name, Content: readFile(t, corpustest.TOSCA(t), name)}
	}
	return blueprint.Source{File: name, Folder: os.DirFS(filepath.Join(corpustest.TOSCA(t), name))}
}

func TestRealPackages(t *testing.T) {
	// Each allotted node has the names of its providers. All other nodes of these packages are uncreatable.
	for name, want := range map[string]map[string]string{
		"service-Vcperescust-templates": {
			"BRG_2019-10-01 03:23:27.409 0":         "org.openecomp.service.Demovcpevbrgemu",
			"TunnelXConn_2019-10-01 03:23:27.409 0": "org.openecomp.service.Demovcpevgmux",
		},
		"service-ServiceFdnt-with-allotted.csar": {"Allotted resource Contrail Route 1": "12412414"},
		"service-AlService-csar.csar": {
			"AllotedResourcevf 0": "serviceal serviceal serviceal", "al_vf 0": "Service serviceal", "al_vf 1": "Service serviceal",
		},
		"service-Service1104-csar.csar": {"rege1802pnf 0": ""},
		"service-VdbePx-csar.csar":      {},
		"vcpe-etsi-ns.csar":             {},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, warnings, err := load(t, realPackage(t, name), "")
			require.NoError(t, err)
			require.NotEmpty(t, p.Nodes)
			assert.LessOrEqual(t, len(warnings), 10, "there should be few enough to read")
			got := map[string]string{}
			for _, node := range p.Nodes {
				var providers []string
				for _, need := range node.Needs {
					assert.Equal(t, need.Unnamed(), need.Model.UUID == "" || need.Model.InvariantUUID == "")
					providers = append(providers, need.Model.Name)
					got[node.Name] = strings.Join(providers, " ")
				}
				assert.Equal(t, len(node.Needs) == 0, node.Uncreatable != "", node.Name)
			}
			assert.Equal(t, want, got)
		})
	}
}

func loadAndPlan(b *testing.B, source blueprint.Source) {
	b.ReportAllocs()
	for b.Loop() {
		parsed, _, err := blueprint.Load(source)
		require.NoError(b, err)
		_, _, err = parsed.Plan(nil)
		require.NoError(b, err)
	}
}

func BenchmarkTOSCAConsumer(b *testing.B) {
	loadAndPlan(b, toscaSource(b, string(readFile(b, "testdata", "tosca", "consumer.yaml"))))
}

func BenchmarkRealVCPE(b *testing.B) { loadAndPlan(b, realPackage(b, "service-Vcperescust-templates")) }
