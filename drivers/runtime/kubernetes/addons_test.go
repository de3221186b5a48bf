package kubernetes_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/kubernetes"
)

const addOnImage = "localhost/addon:1"

func (f *fixture) configure(options kubernetes.Options) {
	f.LoadImage(f.t, addOnImage, "./drivers/runtime/kubernetes/testdata/addon")
	f.driver = f.newDriver(options)
}

func (f *fixture) removeAll(c runtime.Component) {
	f.t.Helper()
	require.NoError(f.t, f.driver.Remove(f.ctx, c.Owner))
	assert.Empty(f.t, f.objects(ownedBy(c)))
}

func external(directory, certType string) *runtime.ExternalCertificate {
	return &runtime.ExternalCertificate{Directory: directory, Authority: "RA", Type: certType, CommonName: "app.example.org"}
}

func TestPodSeesItsVolumesAndSecrets(t *testing.T) {
	f := newFixture(t)
	shared := t.TempDir()
	f.kubectl("create", "configmap", "settings", "--from-literal=colour=green")
	c := component("app")
	c.Volumes = []runtime.Volume{
		{HostPath: shared, MountPath: "/out"}, {HostPath: shared, MountPath: "/in", ReadOnly: true},
		{ConfigMap: "settings", MountPath: "/settings"}, {ConfigMap: "absent", MountPath: "/optional"},
	}
	c.Env, c.SecretEnv = map[string]string{"PASSWORD": "pa$$ $(HOSTNAME)", "USER": "dcae"}, []string{"PASSWORD"}
	f.start(c)
	f.run(c)

	assert.Equal(t, "green", f.shell("cp /settings/colour /out/copy && ! touch /in/other 2>/dev/null && ls /optional && cat /in/copy"))
	copied, err := os.ReadFile(filepath.Join(shared, "copy"))
	require.NoError(t, err)
	assert.Equal(t, "green", string(copied))
	assert.Equal(t, "dcae pa$$ $(HOSTNAME)", f.shell(`echo "$USER $PASSWORD"`))
	assert.NotContains(t, f.kubectl("get", "deployments,replicasets,pods", "--output=yaml"), "pa$")
	f.removeAll(c)
}

func TestSidecarSeesTheLogs(t *testing.T) {
	f := newFixture(t)
	f.configure(kubernetes.Options{AddOns: kubernetes.AddOns{LogSidecar: &kubernetes.LogSidecar{Image: addOnImage, ConfigMap: "shipping"}}})
	c := component("filebeat") // the sidecar's own name
	c.AddOns.LogDirectory = "/opt/app/logs/"
	assertPermanent(t, f.driver.Start(f.ctx, c), "no ConfigMap shipping with the key filebeat.yml", "kubernetes.add_ons.log_sidecar")
	assert.Empty(t, f.objects(ownedBy(c)))

	f.kubectl("create", "configmap", "shipping", "--from-literal=filebeat.yml=settings")
	f.run(c)
	f.shell("echo started > /opt/app/logs/app.log")
	assert.Equal(t, "started\nsettings", f.kubectl("exec", f.pods()[0].Name, "--container=filebeat-add-on", "--",
		"cat", "/var/log/onap/filebeat/app.log", "/usr/share/filebeat/filebeat.yml"))
	f.removeAll(c)
}

func TestInitContainersFillTheCertificateDirectory(t *testing.T) {
	f := newFixture(t)
	ca := testCA(t)
	f.configure(kubernetes.Options{CACertificate: ca, AddOns: kubernetes.AddOns{
		TLSInit:            &kubernetes.TLSInit{Image: addOnImage},
		CertService:        &kubernetes.CertService{Image: addOnImage, Secret: "client"},
		PostProcessorImage: addOnImage,
	}})
	c := component("app")
	c.CertDirectory, c.AddOns.ServerCertificate, c.AddOns.ExternalCertificate = "/certs/", true, external("/outside", "P12")
	f.kubectl("create", "secret", "generic", "client", "--from-literal=keystore.jks=client", "--from-literal=truststore.jks=external trust")
	f.kubectl("create", "secret", "generic", "oom-cert-service-keystore-password", "--from-literal=password=one")
	assertPermanent(t, f.driver.Start(f.ctx, c), "no Secret oom-cert-service-truststore-password", "external_cert.cert_service")
	f.kubectl("create", "secret", "generic", "oom-cert-service-truststore-password", "--from-literal=password=two")
	f.run(c)

	for file, want := range map[string]string{
		"/certs/server":                     "true",
		"/certs/cacert.pem":                 "site CA",
		"/certs/trust.jks":                  "site trust and external trust",
		"/certs/cert.p12":                   "app.example.org for client",
		"/certs/p12.pass":                   "one",
		"/outside/external/truststore.pass": "two",
	} {
		assert.Equal(t, want, f.shell("cat "+file), file)
	}
	assert.Equal(t, string(ca)+"/certs/config-binding-ca.pem https://config-binding-service:10443/service_component_all/app",
		f.shell("cat $DCAE_CA_CERTPATH; echo $DCAE_CA_CERTPATH $CBS_CONFIG_URL"))
	f.removeAll(c)
	assert.Len(t, f.objectsOf("secrets", ""), 3, "the site's own Secrets stay")
}

func TestProblemsOfAddedContainersAreReported(t *testing.T) {
	t.Parallel()
	for want, addOns := range map[string]kubernetes.AddOns{
		"init container init-tls exited with code 1":    {TLSInit: &kubernetes.TLSInit{Image: addOnImage, OutputPath: "/elsewhere"}},
		"waiting for init container init-tls to finish": {TLSInit: &kubernetes.TLSInit{Image: image}},
		"cannot pull image localhost/absent:1":          {TLSInit: &kubernetes.TLSInit{Image: "localhost/absent:1"}},
		"sidecar filebeat exited with code 1":           {LogSidecar: &kubernetes.LogSidecar{Image: addOnImage, ConfigPath: "/elsewhere"}},
	} {
		t.Run(want, func(t *testing.T) {
			f := newFixture(t)
			f.configure(kubernetes.Options{AddOns: addOns})
			f.kubectl("create", "configmap", "filebeat-conf", "--from-literal=filebeat.yml=settings")
			c := gated("app")
			c.AddOns.LogDirectory = "/logs"
			f.start(c)
			w := f.await(f.driver, c)
			defer w.cancel()
			w.until(want)
			f.removeAll(c)
		})
	}
}
