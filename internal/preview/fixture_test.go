package preview_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/kubernetes"
	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/preview"
)

// header ends at line 12, within the properties of a component.
const header = `tosca_definitions_version: cloudify_dsl_1_3
imports: [plugin:k8splugin, plugin:pgaas, plugin:dmaap, plugin:dockerplugin]
inputs:
  given: {}
  port: {default: 0}
  count: {type: integer, default: 1}
node_templates:
  web:
    type: dcae.nodes.ContainerizedServiceComponent
    properties:
      service_component_type: web
      image: example.org/web:1
`

// needy asks for all that a plain cluster lacks.
const needy = header + `      location_id: edge-1
      log_info: {log_directory: /var/log/web}
      external_cert:
        {use_external_tls: true, external_cert_directory: /certs, ca_name: RA, external_certificate_parameters: {common_name: web, sans: web}}
      docker_config:
        volumes: [{host: {path: /srv/data}, container: {bind: /data}}]
  db: {type: dcae.nodes.pgaas.database, properties: {name: webdb, writerfqdn: pg.example.org}}
  topic: {type: dcae.nodes.Topic, properties: {topic_name: events}}
  engine: {type: dcae.nodes.SelectedDockerHost, properties: {location_id: edge-1}}
`

func plainCluster(t *testing.T, assumed bool) preview.Site {
	cluster, err := kubernetes.NewOffline(kubernetes.Options{})
	require.NoError(t, err)
	site := activities.Site{Runtimes: activities.Runtimes{Clusters: map[string]runtime.Runtime{"": cluster, "central": cluster}}}
	return preview.Site{Planner: activities.NewPlanner(preview.Incarnation, site), Assumed: assumed}
}

// request gives no inputs if they are "".
func request(t *testing.T, source, inputs string) preview.Request {
	r := preview.Request{Source: blueprint.Source{File: "b", Content: []byte(source)}}
	if inputs != "" {
		parsed, _, err := blueprint.ParseInputs("i", []byte(inputs))
		require.NoError(t, err)
		r.Inputs = &parsed
	}
	return r
}

func validate(t *testing.T, site preview.Site, source, inputs string) preview.Verdict {
	verdict, err := site.Validate(t.Context(), request(t, source, inputs))
	require.NoError(t, err)
	require.Equal(t, len(verdict.Problems) == 0, verdict.Valid)
	return verdict
}

func planOf(t *testing.T, site preview.Site, source, inputs string) preview.Plan {
	shown, err := site.Plan(t.Context(), request(t, source, inputs))
	require.NoError(t, err)
	return shown
}

func lines(found blueprint.Problems) string {
	var all []string
	for _, problem := range found {
		all = append(all, problem.String())
	}
	return strings.Join(all, "\n")
}
