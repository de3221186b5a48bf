package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/config"
)

func TestALocationInheritsWhatItLeavesOut(t *testing.T) {
	got, err := load(t, `
kubernetes:
  kubeconfig: /home
  context: home
  namespace: dcae
  image_pull_secrets: [registry]
  node_ports: {first: 80, last: 90}
  add_ons: {tls_init: {image: tls}}
  locations:
    near: {namespace: near}
    far: {kubeconfig: /far, image_pull_secrets: [], add_ons: {}}
`)
	require.NoError(t, err)
	near := got.Kubernetes.Cluster
	near.Namespace = "near"
	assert.Equal(t, near, got.Kubernetes.At("near"))
	assert.Equal(t, config.Cluster{
		Kubeconfig: "/far", Namespace: "dcae", ImagePullSecrets: []string{}, NodePorts: near.NodePorts, AddOns: &config.AddOns{},
	}, got.Kubernetes.At("far"))
}

func TestEachMistakeInTheKubernetesSectionIsNamed(t *testing.T) {
	for section, want := range map[string]string{
		"locations: {central: {}}":                                              "locations.central is the default cluster's location",
		`locations: {"": {}}`:                                                   "no id that is empty",
		"locations: {edge: {context: a}}":                                       "locations.edge.context needs a kubeconfig",
		"locations: {edge: {namespace: A}}":                                     "locations.edge.namespace must",
		"locations: {edge: {add_ons: {tls_init: {}}}}":                          "locations.edge.add_ons.tls_init.image must name an image",
		"image_pull_secrets: [a b]":                                             "image_pull_secrets[0] must",
		"node_ports: {first: 30000}":                                            "node_ports must",
		"add_ons: {log_sidecar: {image: a, log_path: logs}}":                    "log_sidecar.log_path must be an absolute path",
		"add_ons: {log_sidecar: {image: a, config_map: A}}":                     "log_sidecar.config_map must be a name",
		"add_ons: {log_sidecar: {image: a, config_key: a/b}}":                   "log_sidecar.config_key must be a key",
		"add_ons: {external_cert: {}}":                                          "either cert_service or cert_manager",
		"add_ons: {external_cert: {cert_service: {image: a, url: service}}}":    "cert_service.url must",
		"add_ons: {external_cert: {cert_manager: {}, post_processor_image: a}}": "post_processor_image needs tls_init",
	} {
		_, err := load(t, "kubernetes: {"+section+"}")
		assert.ErrorContains(t, err, want)
	}
}
