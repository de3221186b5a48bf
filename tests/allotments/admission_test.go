package allotments_test

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
)

func TestSDCPackageIsHomedOnARegisteredProvider(t *testing.T) {
	s := newSite(t)
	var archive bytes.Buffer
	packer := zip.NewWriter(&archive)
	require.NoError(t, packer.AddFS(os.DirFS("testdata/sdc")))
	require.NoError(t, packer.Close())
	typeID := s.RegisterType(base64.StdEncoding.EncodeToString(archive.Bytes()))

	const uuid = "00000000-0000-4000-8000-0000000000"
	for id, model := range map[string][2]string{"another": {"03", "bb"}, "earlier": {"01", "aa"}, "wanted": {"02", "AA"}} {
		s.send(http.MethodPut, "/api/v1/providers/"+id, map[string]any{
			"capacity": 1, "model": map[string]string{"uuid": uuid + model[0], "invariant_uuid": uuid + model[1], "name": "Edge multiplexer"},
		})
	}
	install := s.Install("home", typeID, nil)
	assert.Regexp(t, "it only reserves a share", s.Succeeds(install).Warnings)
	assert.Equal(t, use{used: 1, consumers: []string{"home"}}, s.use("wanted"))
	type verdict struct{ Provider, Outcome string }
	decisions := harness.Get[struct {
		Homing []struct{ Candidates []verdict }
	}](t, s.URL("/api/v1/operations/"+install.ID())).Homing
	require.Len(t, decisions, 1)
	assert.Equal(t, []verdict{{"wanted", "taken"}, {"earlier", "rejected"}}, decisions[0].Candidates)
	assert.Regexp(t, "earlier: it is another version of the model.*wanted: it has 0 of 1 free", s.Fails(s.Install("next", typeID, nil)))

	s.refusedAsInUse("/api/v1/providers/wanted", "home")
	s.Succeeds(s.Uninstall("home"))
	assert.Equal(t, use{free: 1}, s.use("wanted"))
}

func TestWhatCouldNeverSucceedIsRefusedBeforeAnythingIsStored(t *testing.T) {
	s := newSite(t)
	s.provide(1)
	for reason, node := range map[string]string{
		"node vnf: ": `vnf: {type: tosca.nodes.Root, interfaces: {Standard: {create: heat/base.yaml}}}`,
		"this site does not allow calls to": `other: {type: tosca.nodes.Root, interfaces: {Standard: {create: {implementation: http, inputs: {url: "` +
			strings.Replace(s.controller.URL, "127.0.0.1", "localhost", 1) + `"}}}}}`,
	} {
		typeID := s.RegisterType(strings.Replace(fixture(t, "consumer.yaml"), "  node_templates:\n", "  node_templates:\n    "+node+"\n", 1))
		reply := harness.Do(t, http.MethodPut, s.URL("/dcae-deployments/refused"), harness.Order(t, typeID, nil))
		assert.Equal(t, http.StatusBadRequest, reply.Status)
		assert.Contains(t, reply.Body, reason)
		assert.Equal(t, http.StatusNotFound, harness.Do(t, http.MethodGet, s.URL("/api/v1/deployments/refused"), "").Status)
	}
	s.allIsFree(1)
	assert.Empty(t, s.controller.Requests())
}
