package cluster_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/tests/harness"
)

const addOnImage = "localhost/addon:1"

const demandingBlueprint = `
tosca_definitions_version: cloudify_dsl_1_3
imports: ["plugin:k8splugin?version=3.4.2"]
inputs:
  external: {type: boolean, default: false}
node_templates:
  app:
    type: dcae.nodes.ContainerizedServiceComponent
    properties:
      service_component_type: app
      service_component_name_override: app
      image: ` + tcaImage + `
      log_info: {log_directory: /logs}
      tls_info: {cert_directory: /certs/, use_tls: true}
      external_cert:
        use_external_tls: {get_input: external}
        external_cert_directory: /certs/
        ca_name: RA
        cert_type: P12
        external_certificate_parameters: {common_name: app.example.org, sans: "app,app.dcae"}
      docker_config:
        ports: ["11011:0"]
        volumes: [{config_volume: {name: filebeat-conf}, container: {bind: /settings}}]
        healthcheck: {type: http, endpoint: /status}
`

// reconfigure restarts the server with other settings for its clusters.
func (s *site) reconfigure(format string, args ...any) {
	s.Stop()
	s.Configure(fmt.Sprintf("consul: {address: %q}\n", s.consul) + fmt.Sprintf(format, args...))
	s.Start()
}

func (s *site) kubectl(args ...string) string {
	s.t.Helper()
	return s.cluster.Kubectl(s.t, append([]string{"--namespace", s.namespace}, args...)...)
}

func TestAddOnsApplyOnceTheSiteConfiguresThem(t *testing.T) {
	t.Parallel()
	s := newSite(t, "legacy", "")
	typeID, withExternal := s.RegisterType(demandingBlueprint), harness.Inputs{"external": true}

	refusal := harness.Do(t, http.MethodPut, s.URL("/dcae-deployments/loop"), harness.Order(t, typeID, withExternal))
	assert.Equal(t, http.StatusBadRequest, refusal.Status)
	assert.Contains(t, refusal.Body, "configure kubernetes.add_ons.external_cert")
	install := s.Install("loop", typeID, nil)
	assert.Regexp(t, "log_directory is ignored.*use_tls is ignored", strings.Join(s.Succeeds(install).Warnings, " "))
	s.Succeeds(s.Uninstall("loop"))
	s.requireEmpty()

	s.cluster.LoadImage(t, addOnImage, "./drivers/runtime/kubernetes/testdata/addon")
	s.kubectl("create", "configmap", "filebeat-conf", "--from-literal=filebeat.yml=settings")
	s.kubectl("create", "secret", "generic", "client", "--from-literal=keystore.jks=client", "--from-literal=truststore.jks=trust", "--from-literal=password=p")
	s.reconfigure(`config_binding: {components_use_tls: true}
kubernetes:
  kubeconfig: %q
  namespace: %s
  add_ons:
    log_sidecar: {image: %[3]q, log_path: /shipped}
    tls_init: {image: %[3]q}
    external_cert:
      cert_service: {image: %[3]q, secret: client, keystore_password_secret: client, truststore_password_secret: client}
      post_processor_image: %[3]q
`, s.cluster.Kubeconfig, s.namespace, addOnImage)
	assert.Empty(t, s.Succeeds(s.Install("loop", typeID, withExternal)).Warnings)

	assert.Equal(t, "https://config-binding-service:10443/service_component_all/app", s.status(s.Deployment("loop").Components[0].Addresses[0]).ConfigURL,
		"the component verifies config binding, though the init container wrote another CA")
	s.kubectl("exec", "deployment/dep-app", "--", "cp", "/certs/cert.p12", "/settings/filebeat.yml", "/logs")
	assert.Equal(t, "app.example.org for client"+"settings",
		s.kubectl("exec", "deployment/dep-app", "--container=filebeat", "--", "cat", "/shipped/app/cert.p12", "/shipped/app/filebeat.yml"))

	s.Succeeds(s.Uninstall("loop"))
	s.kubectl("delete", "configmap/filebeat-conf", "secret/client")
	s.requireEmpty()
}
