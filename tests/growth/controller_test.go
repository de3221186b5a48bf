package growth_test

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/certs"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/tests/harness"
)

// site is an operator's folder, from which a controller is put on the lab's first host.
type site struct {
	*lab
	dir, url string
	ports    []string
}

func (l *lab) newSite(config string) *site {
	s := &site{lab: l, dir: l.t.TempDir()}
	require.NoError(l.t, os.WriteFile(filepath.Join(s.dir, "site.yaml"), []byte(config), 0o600))
	for _, flag := range []string{"--port", "--cbs-port", "--ui-port"} {
		_, port, _ := net.SplitHostPort(harness.FreeAddress(l.t, "127.0.0.1"))
		s.ports = append(s.ports, flag, port)
	}
	s.url = fmt.Sprintf("https://%s:%s", l.Addresses[0], s.ports[1])
	return s
}

func (s *site) file(name string) string { return filepath.Join(s.dir, "it's 100% here", name) }

func (s *site) flags() []string {
	return []string{"--config", filepath.Join(s.dir, "site.yaml"), "--data-dir", s.file("")}
}

func (s *site) bootstrap(template string) *command {
	return s.run(slices.Concat([]string{"bootstrap", "--cloud", "lab", "--template", template}, s.flags(), s.ports)...)
}

func (s *site) teardown(input string, flags ...string) *command {
	return s.launch(input, slices.Concat([]string{"teardown"}, s.flags(), flags)...)
}

func (s *site) adminToken() string {
	token, err := os.ReadFile(s.file("credentials/admin.token"))
	require.NoError(s.t, err)
	return strings.TrimSpace(string(token))
}

// as calls the controller with a token, or with none.
func (s *site) as(token, method, route string, body any) outbound.Reply {
	s.t.Helper()
	trusted, err := certs.Trust("test", s.file("credentials/cacert.pem"))
	require.NoError(s.t, err)
	endpoint := outbound.Endpoint{URL: s.url, TLS: trusted, Timeout: harness.Patience}
	if token != "" {
		endpoint.Headers = map[string]string{"Authorization": "Bearer " + token}
	}
	reply, err := outbound.New("the controller", endpoint).Exchange(s.t.Context(), outbound.Call{Method: method, Path: route, Body: body, Close: true})
	require.NoError(s.t, err)
	return reply
}

func (s *site) admin(method, route string, body, answer any) {
	s.t.Helper()
	require.NoError(s.t, s.as(s.adminToken(), method, route, body).Decode(answer))
}

func (s *site) register(name, blueprint string) (order map[string]any) {
	s.t.Helper()
	var added struct{ TypeID string }
	s.admin(http.MethodPost, "/dcae-service-types", map[string]any{"owner": "test", "typeName": name, "blueprintTemplate": blueprint}, &added)
	return map[string]any{"serviceTypeId": added.TypeID}
}

func (s *site) install(id, blueprint string) {
	s.t.Helper()
	var o harness.Operation
	s.admin(http.MethodPut, "/dcae-deployments/"+id, s.register(id, blueprint), &o)
	route := strings.TrimPrefix(o.Links.Status, s.url)
	harness.Until(s.t, id+" is installed", func() bool {
		s.admin(http.MethodGet, route, nil, &o)
		return o.Status != "processing"
	})
	require.Equal(s.t, "succeeded", o.Status, o.Error)
}

func (s *site) deployments() (states []string) {
	var page struct{ Deployments []struct{ ID, State string } }
	s.admin(http.MethodGet, "/api/v1/deployments", nil, &page)
	for _, d := range page.Deployments {
		states = append(states, d.ID+" "+d.State)
	}
	return states
}

const (
	muxTypes = `
tosca_definitions_version: tosca_simple_yaml_1_3
node_types:
  test.Mux:
    derived_from: onap.nodes.Service
    capabilities:
      tunnels: {type: onap.capabilities.AllottedResourceProvider, valid_source_types: [test.Tunnel], properties: {capacity: 1}}
  test.Tunnel:
    derived_from: onap.nodes.Resource
    requirements:
      - mux: {node: test.Mux, capability: onap.capabilities.AllottedResourceProvider, relationship: onap.relationships.AllottedBy}
`
	provider = `
tosca_definitions_version: tosca_simple_yaml_1_3
imports: [types.yaml]
topology_template:
  substitution_mappings: {node_type: test.Mux}
  node_templates: {router: {type: onap.nodes.PNF}}
`
	consumer = `
tosca_definitions_version: tosca_simple_yaml_1_3
imports: [types.yaml]
topology_template:
  node_templates: {tunnel: {type: test.Tunnel}}
`
	// impostor asks for a worker, as only an admin's call for a pool may.
	impostor = `
tosca_definitions_version: cloudify_dsl_1_3
imports: [cloudify/types/types.yaml]
node_types:
  loopwright.nodes.Member: {derived_from: cloudify.nodes.Root, properties: {worker: {default: {pools: [ssh]}}}}
node_templates:
  host: {type: cloudify.nodes.Compute, properties: {cloud: lab, template: small}}
  program: {type: loopwright.nodes.Member, relationships: [{type: cloudify.relationships.contained_in, target: host}]}
`
)
