package kubernetes_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/runtime/kubernetes"
)

// The definition is cluster-wide, so this test runs alone, and all others run without it.
// It plays cert-manager's part itself, and gives the driver only the documented Role.
func TestCertManagerCertificate(t *testing.T) {
	f := newSerialFixture(t)
	const definition = "testdata/certificates.yaml"
	plain := f.driver
	f.grantDocumentedRole()
	f.configure(kubernetes.Options{Kubeconfig: f.accountKubeconfig(), AddOns: kubernetes.AddOns{
		TLSInit: &kubernetes.TLSInit{Image: addOnImage}, CertManager: &kubernetes.CertManager{}, PostProcessorImage: addOnImage,
	}})
	c := component("app")
	c.CertDirectory, c.AddOns.ExternalCertificate = "/certs", external("/certs", "JKS")

	assertPermanent(t, f.driver.Start(f.ctx, c), "Certificate app-cert", "install cert-manager")
	f.removeAll(c)

	f.kubectl("create", "--filename", definition)
	t.Cleanup(func() { f.kubectl("delete", "--filename", definition) })
	f.eventually(func(t *assert.CollectT) { assert.NoError(t, f.driver.Start(f.ctx, c)) })
	password := func() string {
		return f.kubectl("get", "secret/app-cert-password", "--template={{.data.password | base64decode}}")
	}
	first := password()
	f.start(c)
	assert.Equal(t, first, password())
	assert.Len(t, first, 26)

	w := f.await(f.driver, c)
	defer w.cancel()
	patch := func(object, fields string) { f.kubectl("patch", object, "--type=merge", "--patch", fields) }
	w.until("waiting for cert-manager to issue Certificate app-cert")
	patch("certificate/app-cert", `{"status": {"conditions": [{"type": "Issuing", "status": "False", "message": "the CA said no"}]}}`)
	assert.Equal(t, "cert-manager cannot issue Certificate app-cert: the CA said no", w.until("said no").Problem)
	patch("secret/app-secret", `{"stringData": {"keystore.jks": "issued", "truststore.jks": "external trust"}}`)
	patch("certificate/app-cert", `{"status": {"conditions": [{"type": "Ready", "status": "True"}]}}`)
	_, err := w.finish()
	require.NoError(t, err)

	assert.Equal(t, "issued|site trust and external trust|"+first+"|"+first+"|", f.shell(
		`cd /certs; for file in cert.jks trust.jks jks.pass external/truststore.pass; do echo -n "$(cat $file)|"; done; echo -n $DCAE_CA_CERTPATH`))

	assert.Empty(t, f.drift(c), "what cert-manager wrote is no edit")
	patch("certificate/app-cert", `{"spec": {"commonName": "other.example.org"}}`)
	assert.Equal(t, []string{"Certificate app-cert edited: commonName differs"}, f.drift(c))
	f.apply(c)
	assert.Equal(t, first, password())

	require.NoError(t, f.driver.Disown(f.ctx, c.Owner))
	assert.Empty(t, f.objectsOf("certificates,secrets", ownedBy(c)))
	assert.NotContains(t, f.kubectl("get", "certificate/app-cert", "--output=jsonpath={.spec.secretTemplate}"), c.Owner.ID)
	require.NoError(t, f.driver.Adopt(f.ctx, c))
	assert.Empty(t, f.drift(c))
	f.removeAll(c)
	assert.Empty(t, f.objectsOf("certificates,secrets", ""))

	c.Replicas = 0
	f.start(c)
	require.NoError(t, plain.Remove(f.ctx, c.Owner))
	assert.Empty(t, f.objectsOf("certificates,secrets", ""), "a site that has stopped using cert-manager still removes them")

	f.kubectl("create", "secret", "generic", "app-secret")
	assertPermanent(t, f.driver.Start(f.ctx, c), "Secret app-secret", "not created by Loopwright")
	assert.Empty(t, f.objectsOf("certificates", ""), "cert-manager would overwrite it")
}

func TestASiteWithoutCertManagerNeedsNoRightToCertificates(t *testing.T) {
	f := newFixture(t)
	f.grantDocumentedRole()
	f.kubectl("patch", "role/loopwright", "--type=json", "--patch",
		`[{"op": "test", "path": "/rules/9/resources/0", "value": "certificates"}, {"op": "remove", "path": "/rules/9"}]`)
	account := f.accountKubeconfig()
	issuing := f.newDriver(kubernetes.Options{Kubeconfig: account, AddOns: kubernetes.AddOns{CertManager: &kubernetes.CertManager{}}})
	c := podless("app")
	f.eventually(func(t *assert.CollectT) { assert.ErrorContains(t, issuing.Remove(f.ctx, c.Owner), "list Certificates") })

	f.driver = f.newDriver(kubernetes.Options{Kubeconfig: account})
	f.start(c)
	f.removeAll(c)
}
