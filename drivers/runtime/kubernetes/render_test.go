package kubernetes_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/kubernetes"
)

type planner interface {
	runtime.Runtime
	runtime.Namer
	runtime.Adviser
	runtime.Renderer
}

func newPlanner(t *testing.T, options kubernetes.Options) planner {
	driver, err := kubernetes.NewOffline(options)
	require.NoError(t, err)
	return driver.(planner)
}

func allAddOns() kubernetes.AddOns {
	return kubernetes.AddOns{
		LogSidecar: &kubernetes.LogSidecar{Image: addOnImage}, TLSInit: &kubernetes.TLSInit{Image: addOnImage},
		CertManager: &kubernetes.CertManager{}, Subject: kubernetes.Subject{Country: "PL"}, PostProcessorImage: addOnImage,
	}
}

func encode(t *testing.T, value any) string {
	encoded, err := json.Marshal(value)
	require.NoError(t, err)
	return string(encoded)
}

func TestRenderShowsEveryObjectAndNoSecret(t *testing.T) {
	driver := newPlanner(t, kubernetes.Options{CACertificate: testCA(t), AddOns: allAddOns()})
	c := component("app")
	c.Ports[0].Host, c.Env, c.SecretEnv = 30080, map[string]string{"PASSWORD": "hunter2"}, []string{"PASSWORD"}
	c.Volumes = []runtime.Volume{{HostPath: "/var/log/app", MountPath: "/logs"}}
	c.AddOns = runtime.AddOns{
		LogDirectory: "/logs", ExternalCertificate: external("/certs", "P12"),
		MSB: &runtime.MSBRegistration{Port: "8080", Version: "v1", URLPath: "/v1"},
	}
	c.AddOns.ExternalCertificate.SANs = []string{"app", "old:style", "10.0.0.1", "fd00::1", "ops@example.org", "onap://cluster.local/"}
	require.Empty(t, driver.Check(c))

	manifests := driver.Render(c)
	var order []string
	objects := map[string]*unstructured.Unstructured{}
	for _, manifest := range manifests {
		o := &unstructured.Unstructured{Object: manifest.(map[string]any)}
		order, objects[o.GetName()] = append(order, fmt.Sprintf("%s %s %s", o.GetAPIVersion(), o.GetKind(), o.GetName())), o
		assert.Equal(t, "default", o.GetNamespace())
	}
	assert.Equal(t, []string{
		"v1 ConfigMap app-cacert", "v1 Secret app-env", "v1 Secret app-secret", "v1 Secret app-cert-password",
		"v1 Service app", "v1 Service xapp", "cert-manager.io/v1 Certificate app-cert", "apps/v1 Deployment dep-app",
	}, order)

	whole := encode(t, manifests)
	assert.Equal(t, whole, encode(t, driver.Render(c)), "rendering is repeatable")
	assert.NotRegexp(t, `hunter2|"status"|null`, whole)
	assert.Equal(t, strings.Count(whole, `"emptyDir":{}`), strings.Count(whole, "{}"))
	assert.NotContains(t, whole, "component-log", "the sidecar reads the blueprint's own volume")
	assert.Contains(t, whole, `"kubectl.kubernetes.io/default-container":"app"`)
	assert.Equal(t, map[string]any{"PASSWORD": "********"}, objects["app-env"].Object["stringData"])
	assert.Equal(t, map[string]any{"password": "********"}, objects["app-cert-password"].Object["stringData"])
	assert.Equal(t, "hunter2", c.Env["PASSWORD"])
	assert.JSONEq(t, `[{"serviceName": "app", "port": "8080", "version": "v1", "url": "/v1", "protocol": "REST", "enable_ssl": false, "visualRange": "1"}]`,
		objects["app"].GetAnnotations()["msb.onap.org/service-info"])
	assert.JSONEq(t, `{
		"commonName": "app.example.org", "dnsNames": ["app", "old", "style"], "ipAddresses": ["10.0.0.1", "fd00::1"],
		"emailAddresses": ["ops@example.org"], "uris": ["onap://cluster.local/"],
		"subject": {"countries": ["PL"], "provinces": ["California"], "localities": ["San-Francisco"],
			"organizations": ["Linux-Foundation"], "organizationalUnits": ["ONAP"]},
		"issuerRef": {"name": "cmpv2-issuer-onap", "kind": "CMPv2Issuer", "group": "certmanager.onap.org"},
		"keystores": {"pkcs12": {"create": true, "passwordSecretRef": {"name": "app-cert-password", "key": "password"}}},
		"secretName": "app-secret", "secretTemplate": {"labels": `+encode(t, objects["app-secret"].GetLabels())+`}
	}`, encode(t, objects["app-cert"].Object["spec"]))
}

func TestTheBindingTokenComesFromASecret(t *testing.T) {
	c := component("app")
	c.Env = map[string]string{}
	c.SetToken("hunter2")
	rendered := encode(t, newPlanner(t, kubernetes.Options{}).Render(c))
	assert.NotContains(t, rendered, "hunter2")
	assert.Contains(t, rendered, `{"name":"CBS_CONFIG_URL","valueFrom":{"secretKeyRef":{"key":"CBS_CONFIG_URL"`)
	assert.Contains(t, rendered, `"CBS_CONFIG_URL":`, "the Secret has that key")
}

func TestPEMCertificateNeedsNoPassword(t *testing.T) {
	c := component("app")
	c.CertDirectory, c.AddOns.ExternalCertificate = "/c", external("/c", "PEM")
	whole := encode(t, newPlanner(t, kubernetes.Options{AddOns: allAddOns()}).Render(c))
	assert.NotRegexp(t, "keystores|cert-password", whole)
	for _, want := range []string{`{"key":"tls.key","path":"key.pem"}`, `"/c/trust.pass:"`, `"/c/external/keystore.pem:/c/external/key.pem"`, `"/c/cert.pem:/c/key.pem"`} {
		assert.Contains(t, whole, want)
	}
}

func TestAPlainSiteSaysWhatItPassesOver(t *testing.T) {
	plain, furnished := newPlanner(t, kubernetes.Options{}), newPlanner(t, kubernetes.Options{AddOns: allAddOns()})
	c := component("app")
	bare := plain.Render(c)
	c.AddOns = runtime.AddOns{LogDirectory: "/logs", ServerCertificate: true}
	assert.Empty(t, plain.Check(c))
	assert.Equal(t, bare, plain.Render(c))
	assert.Regexp(t, `^log_directory is ignored.*add_ons.log_sidecar.*\nuse_tls is ignored.*add_ons.tls_init.*$`, strings.Join(plain.Warnings(c), "\n"))
	assert.Empty(t, furnished.Warnings(c))

	c.AddOns.ExternalCertificate = external("/certs", "P12")
	assert.Regexp(t, "configure kubernetes.add_ons.external_cert", plain.Check(c))
	assertPermanent(t, plain.Start(t.Context(), c), "only plans")
}

func TestHostPortsAreRefusedEarlyOnlyIfTheRangeIsKnown(t *testing.T) {
	c := component("app")
	c.Ports[0].Host = 8080
	unknown := newPlanner(t, kubernetes.Options{})
	assert.Empty(t, unknown.Check(c))
	assert.Regexp(t, "host port 8080 is outside 30000-32767", unknown.Warnings(c))

	wide := newPlanner(t, kubernetes.Options{NodePorts: kubernetes.PortRange{First: 8080, Last: 40000}})
	assert.Empty(t, wide.Check(c))
	assert.Empty(t, wide.Warnings(c))
	c.Ports[0].Host = 8079
	assert.Regexp(t, "host port 8079 is outside kubernetes.node_ports, 8080-40000", wide.Check(c))
}

func TestAddressIsTheServiceAndFirstPort(t *testing.T) {
	driver, c := newPlanner(t, kubernetes.Options{}), component("My_App")
	c.Ports = append(c.Ports, runtime.Port{Container: 80})
	assert.Equal(t, "my-app-0e86b84b26:8080", driver.Address(c))
	c.DNSName = "front"
	assert.Equal(t, "front:8080", driver.Address(c))
	c.Ports = nil
	assert.Empty(t, driver.Address(c))
}

func TestCheckNamesEachMistakeInMountsAndSecrets(t *testing.T) {
	type c = runtime.Component
	type volumes = []runtime.Volume
	driver := newPlanner(t, kubernetes.Options{AddOns: allAddOns()})
	for want, spoil := range map[string]func(*c){
		`"/a" is mounted twice in the component`: func(c *c) { c.Volumes = volumes{{HostPath: "/x", MountPath: "/a"}, {ConfigMap: "y", MountPath: "/a/"}} },
		`"/opt/dcae/cacert" is mounted twice`:    func(c *c) { c.Volumes = volumes{{HostPath: "/x", MountPath: "/opt/dcae/cacert"}} },
		"twice in container filebeat":            func(c *c) { c.AddOns.LogDirectory, c.AddOns.SidecarLogDirectory = "/logs", "/usr/share/filebeat/data" },
		`mount path "/"`:                         func(c *c) { c.Volumes = volumes{{HostPath: "/x", MountPath: "/"}} },
		`host path "/x/../y"`:                    func(c *c) { c.Volumes = volumes{{HostPath: "/x/../y", MountPath: "/a"}} },
		"either a host path or a ConfigMap":      func(c *c) { c.Volumes = volumes{{MountPath: "/a"}} },
		`config_volume "My Map"`:                 func(c *c) { c.Volumes = volumes{{ConfigMap: "My Map", MountPath: "/a"}} },
		"there are 1001 volumes":                 func(c *c) { c.Volumes = make(volumes, 1001) },
		`log_directory "logs"`:                   func(c *c) { c.AddOns.LogDirectory = "logs" },
		`alternate_fb_path "logs"`:               func(c *c) { c.AddOns.LogDirectory, c.AddOns.SidecarLogDirectory = "/logs", "logs" },
		`external_cert_directory "certs"`:        func(c *c) { c.AddOns.ExternalCertificate = external("certs", "P12") },
		"must have no colon":                     func(c *c) { c.CertDirectory, c.AddOns.ExternalCertificate = "/a:b", external("/certs", "P12") },
		"common_name is over 64": func(c *c) {
			c.AddOns.ExternalCertificate = &runtime.ExternalCertificate{Directory: "/certs", CommonName: strings.Repeat("a", 65)}
		},
		"at most 253 characters": func(c *c) {
			name := strings.Repeat("A", 254)
			c.Env, c.SecretEnv = map[string]string{name: "x"}, []string{name}
		},
		"over 1 MiB together": func(c *c) {
			c.Env, c.SecretEnv = map[string]string{}, strings.Split("ABCDEFGHIJK", "")
			for _, name := range c.SecretEnv {
				c.Env[name] = strings.Repeat("x", 100<<10)
			}
		},
	} {
		spoiled := component("app")
		spoil(&spoiled)
		if problems := driver.Check(spoiled); assert.Len(t, problems, 1, want) {
			assert.ErrorContains(t, problems[0], want)
		}
	}
}
