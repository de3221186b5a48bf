package kubernetes

import (
	"context"
	"net/netip"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/fault"
)

func certificateResource() schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: "cert-manager.io", Version: "v1", Resource: "certificates"}
}

// certificate is the part of cert-manager's Certificate that we write.
type certificate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              certificateSpec `json:"spec"`
}

type certificateSpec struct {
	CommonName     string              `json:"commonName"`
	Subject        map[string][]string `json:"subject"`
	DNSNames       []string            `json:"dnsNames,omitempty"`
	IPAddresses    []string            `json:"ipAddresses,omitempty"`
	EmailAddresses []string            `json:"emailAddresses,omitempty"`
	URIs           []string            `json:"uris,omitempty"`
	IssuerRef      issuerRef           `json:"issuerRef"`
	SecretName     string              `json:"secretName"`
	SecretTemplate secretTemplate      `json:"secretTemplate"`
	Keystores      map[string]keystore `json:"keystores,omitempty"`
}

type issuerRef struct {
	Name  string `json:"name"`
	Kind  string `json:"kind"`
	Group string `json:"group"`
}

type secretTemplate struct {
	Labels map[string]string `json:"labels"`
}

type keystore struct {
	Create            bool      `json:"create"`
	PasswordSecretRef secretKey `json:"passwordSecretRef"`
}

type secretKey struct {
	Name string `json:"name"`
	Key  string `json:"key"`
}

func (s site) usesCertManager(c runtime.Component) bool {
	return s.addOns.CertManager != nil && c.AddOns.ExternalCertificate != nil
}

func (s site) certificate(c runtime.Component) *unstructured.Unstructured {
	names, wanted := namesOf(c), c.AddOns.ExternalCertificate
	subject, issuer := s.addOns.Subject, s.addOns.CertManager
	spec := certificateSpec{
		CommonName: wanted.CommonName,
		Subject: map[string][]string{
			"countries": {subject.Country}, "provinces": {subject.State}, "localities": {subject.Locality},
			"organizations": {subject.Organization}, "organizationalUnits": {subject.OrganizationalUnit},
		},
		IssuerRef:  issuerRef{Name: issuer.Issuer, Kind: issuer.IssuerKind, Group: issuer.IssuerGroup},
		SecretName: names.issued,
		// If cert-manager makes the Secret anew, Remove must still find it.
		SecretTemplate: secretTemplate{Labels: componentLabels(c)},
	}
	for _, name := range wanted.SANs {
		spec.addAlternativeName(name)
	}
	if format, isStore := map[string]string{"P12": "pkcs12", "JKS": "jks"}[wanted.Type]; isStore {
		spec.Keystores = map[string]keystore{format: {Create: true, PasswordSecretRef: secretKey{names.storePassword, passwordKey}}}
	}
	return &unstructured.Unstructured{Object: fieldsOf(&certificate{
		TypeMeta:   metav1.TypeMeta{APIVersion: certificateResource().GroupVersion().String(), Kind: "Certificate"},
		ObjectMeta: s.meta(c, names.certificate),
		Spec:       spec,
	})}
}

func (spec *certificateSpec) addAlternativeName(name string) {
	switch _, err := netip.ParseAddr(name); {
	case err == nil:
		spec.IPAddresses = append(spec.IPAddresses, name)
	case strings.Contains(name, "://"), strings.HasPrefix(name, "urn:"):
		spec.URIs = append(spec.URIs, name)
	case strings.Contains(name, "@"):
		spec.EmailAddresses = append(spec.EmailAddresses, name)
	default:
		// Blueprints older than cert-manager's support put colons between host names.
		spec.DNSNames = append(spec.DNSNames, strings.FieldsFunc(name, func(r rune) bool { return r == ':' })...)
	}
}

// issuance says why a Certificate is not ready: because it is awaited, or because its last request failed.
func issuance(certificate *unstructured.Unstructured) (waiting string, failure problem) {
	waiting = "waiting for cert-manager to issue " + describe(certificate)
	conditions, _, _ := unstructured.NestedSlice(certificate.Object, "status", "conditions")
	for _, item := range conditions {
		switch condition, _ := item.(map[string]any); {
		case condition["type"] == "Ready" && condition["status"] == "True":
			return "", problem{}
		case condition["type"] == "Issuing" && condition["status"] == "False":
			failure = problemf("certificate", "cert-manager cannot issue %s: %v", describe(certificate), condition["message"])
		}
	}
	return waiting, failure
}

// untypedClient gives a dynamic client the methods of a typed one.
type untypedClient struct{ dynamic.ResourceInterface }

func (u untypedClient) Get(ctx context.Context, name string, options metav1.GetOptions) (*unstructured.Unstructured, error) {
	return u.ResourceInterface.Get(ctx, name, options)
}

func (u untypedClient) Create(ctx context.Context, o *unstructured.Unstructured, options metav1.CreateOptions) (*unstructured.Unstructured, error) {
	created, err := u.ResourceInterface.Create(ctx, o, options)
	if apierrors.IsNotFound(err) && remedyFor(err) == "" {
		return nil, fault.Permanentf("%w; install cert-manager, or configure %sexternal_cert.cert_service instead", err, addOnSettings)
	}
	return created, err
}

func (u untypedClient) Update(ctx context.Context, o *unstructured.Unstructured, options metav1.UpdateOptions) (*unstructured.Unstructured, error) {
	return u.ResourceInterface.Update(ctx, o, options)
}

func (u untypedClient) Delete(ctx context.Context, name string, options metav1.DeleteOptions) error {
	return u.ResourceInterface.Delete(ctx, name, options)
}
