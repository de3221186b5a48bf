package config

import (
	"cmp"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"k8s.io/apimachinery/pkg/util/validation"
)

// Kubernetes is the default cluster, and any others by location id.
type Kubernetes struct {
	Cluster `yaml:",inline"`
	// DefaultLocation is the location id under which blueprints also reach the default cluster.
	DefaultLocation string             `yaml:"default_location"`
	Locations       map[string]Cluster `yaml:"locations"`
}

// Cluster is one namespace of one cluster.
type Cluster struct {
	Kubeconfig       string     `yaml:"kubeconfig"`
	Context          string     `yaml:"context"`
	Namespace        string     `yaml:"namespace"`
	ImagePullSecrets []string   `yaml:"image_pull_secrets"`
	NodePorts        *PortRange `yaml:"node_ports"`
	AddOns           *AddOns    `yaml:"add_ons"`
}

// PortRange includes both of its ends.
type PortRange struct {
	First int `yaml:"first"`
	Last  int `yaml:"last"`
}

// AddOns is what a site adds to its pods. The Kubernetes runtime holds the defaults.
type AddOns struct {
	LogSidecar   *LogSidecar   `yaml:"log_sidecar"`
	TLSInit      *TLSInit      `yaml:"tls_init"`
	ExternalCert *ExternalCert `yaml:"external_cert"`
}

// LogSidecar is the container that ships logs.
type LogSidecar struct {
	Image      string `yaml:"image"`
	ConfigMap  string `yaml:"config_map"`
	ConfigKey  string `yaml:"config_key"`
	ConfigPath string `yaml:"config_path"`
	DataPath   string `yaml:"data_path"`
	LogPath    string `yaml:"log_path"`
}

// TLSInit is the init container that writes the site's certificates.
type TLSInit struct {
	Image         string `yaml:"image"`
	OutputPath    string `yaml:"output_path"`
	CertDirectory string `yaml:"cert_directory"`
}

// ExternalCert says where certificates from an outside authority come from.
type ExternalCert struct {
	CertService        *CertService `yaml:"cert_service"`
	CertManager        *CertManager `yaml:"cert_manager"`
	Subject            Subject      `yaml:"subject"`
	PostProcessorImage string       `yaml:"post_processor_image"`
}

// CertService is the client of ONAP's certificate service.
type CertService struct {
	Image                    string        `yaml:"image"`
	URL                      string        `yaml:"url"`
	Timeout                  time.Duration `yaml:"timeout"`
	Secret                   string        `yaml:"secret"`
	KeystoreKey              string        `yaml:"keystore_key"`
	KeystorePasswordSecret   string        `yaml:"keystore_password_secret"`
	KeystorePasswordKey      string        `yaml:"keystore_password_key"`
	TruststoreKey            string        `yaml:"truststore_key"`
	TruststorePasswordSecret string        `yaml:"truststore_password_secret"`
	TruststorePasswordKey    string        `yaml:"truststore_password_key"`
}

// CertManager names an issuer of cert-manager.
type CertManager struct {
	Issuer      string `yaml:"issuer"`
	IssuerKind  string `yaml:"issuer_kind"`
	IssuerGroup string `yaml:"issuer_group"`
}

// Subject is what external certificates say besides their common name.
type Subject struct {
	Country            string `yaml:"country"`
	State              string `yaml:"state"`
	Locality           string `yaml:"locality"`
	Organization       string `yaml:"organization"`
	OrganizationalUnit string `yaml:"organizational_unit"`
}

// Home is the location id of the default cluster. DCAE's blueprints call that central.
func (k Kubernetes) Home() string { return cmp.Or(k.DefaultLocation, "central") }

// At returns a location's settings, with the default cluster's for those that it leaves out.
func (k Kubernetes) At(location string) Cluster {
	c := k.Locations[location]
	if c.Kubeconfig == "" { // a context means something only in its own file
		c.Kubeconfig, c.Context = k.Kubeconfig, cmp.Or(c.Context, k.Context)
	}
	if c.ImagePullSecrets == nil {
		c.ImagePullSecrets = k.ImagePullSecrets
	}
	c.Namespace, c.NodePorts, c.AddOns = cmp.Or(c.Namespace, k.Namespace), cmp.Or(c.NodePorts, k.NodePorts), cmp.Or(c.AddOns, k.AddOns)
	return c
}

func (p *problems) checkKubernetes(k *Kubernetes) {
	if k == nil {
		return
	}
	p.checkCluster("kubernetes", k.Cluster, k.Kubeconfig)
	for _, location := range slices.Sorted(maps.Keys(k.Locations)) {
		key := "kubernetes.locations." + location
		p.unless(location != "" && location == strings.TrimSpace(location), "kubernetes.locations must have no id that is empty, or starts or ends in a space")
		p.unless(location != k.Home(), "%s is the default cluster's location: move its settings up, or set kubernetes.default_location", key)
		p.checkCluster(key, k.Locations[location], k.At(location).Kubeconfig)
	}
}

func (p *problems) checkCluster(key string, c Cluster, kubeconfig string) {
	p.unless(c.Context == "" || kubeconfig != "", "%s.context needs a kubeconfig", key)
	p.unless(c.Namespace == "" || len(validation.IsDNS1123Label(c.Namespace)) == 0, "%s.namespace must be up to 63 lower-case letters, digits and hyphens", key)
	for i, secret := range c.ImagePullSecrets {
		p.unless(len(validation.IsDNS1123Subdomain(secret)) == 0, "%s.image_pull_secrets[%d] must be the name of a Secret", key, i)
	}
	if r := c.NodePorts; r != nil {
		p.unless(0 < r.First && r.First <= r.Last && r.Last <= math.MaxUint16, "%s.node_ports must have a first and a last port, in that order, from 1 to 65535", key)
	}
	if c.AddOns != nil {
		p.checkAddOns(key+".add_ons", *c.AddOns)
	}
}

func (p *problems) checkAddOns(key string, a AddOns) {
	if s := a.LogSidecar; s != nil {
		key := key + ".log_sidecar"
		p.checkAddOnImage(key+".image", s.Image)
		p.checkObjectName(key+".config_map", s.ConfigMap)
		p.checkDataKey(key+".config_key", s.ConfigKey)
		p.checkMountPath(key+".config_path", s.ConfigPath)
		p.checkMountPath(key+".data_path", s.DataPath)
		p.checkMountPath(key+".log_path", s.LogPath)
	}
	if t := a.TLSInit; t != nil {
		p.checkAddOnImage(key+".tls_init.image", t.Image)
		p.checkMountPath(key+".tls_init.output_path", t.OutputPath)
		p.checkMountPath(key+".tls_init.cert_directory", t.CertDirectory)
	}
	if e := a.ExternalCert; e != nil {
		p.unless((e.CertService == nil) != (e.CertManager == nil), "%s.external_cert must have either cert_service or cert_manager", key)
		if e.PostProcessorImage != "" {
			p.checkAddOnImage(key+".external_cert.post_processor_image", e.PostProcessorImage)
			p.unless(a.TLSInit != nil, "%s.external_cert.post_processor_image needs tls_init, whose files it merges into", key)
		}
		if e.CertService != nil {
			p.checkCertService(key+".external_cert.cert_service", *e.CertService)
		}
	}
}

func (p *problems) checkCertService(key string, s CertService) {
	p.checkAddOnImage(key+".image", s.Image)
	if s.URL != "" {
		p.checkURL(key+".url", s.URL)
	}
	p.unless(s.Timeout == 0 || s.Timeout >= time.Millisecond, "%s.timeout must be 1ms or more", key)
	p.checkObjectName(key+".secret", s.Secret)
	p.checkDataKey(key+".keystore_key", s.KeystoreKey)
	p.checkDataKey(key+".truststore_key", s.TruststoreKey)
	p.checkObjectName(key+".keystore_password_secret", s.KeystorePasswordSecret)
	p.checkDataKey(key+".keystore_password_key", s.KeystorePasswordKey)
	p.checkObjectName(key+".truststore_password_secret", s.TruststorePasswordSecret)
	p.checkDataKey(key+".truststore_password_key", s.TruststorePasswordKey)
}

func (p *problems) checkAddOnImage(key, image string) {
	p.unless(image != "" && !strings.ContainsFunc(image, unicode.IsSpace), "%s must name an image; there is no default", key)
}

// checkMountPath, like the two below, lets an empty value stand for the default.
func (p *problems) checkMountPath(key, value string) {
	p.unless(value == "" || path.IsAbs(value) && path.Clean(value) != "/", "%s must be an absolute path other than /", key)
}

func (p *problems) checkObjectName(key, value string) {
	p.unless(value == "" || len(validation.IsDNS1123Subdomain(value)) == 0, "%s must be a name of lower-case letters, digits, '-' and '.'", key)
}

func (p *problems) checkDataKey(key, value string) {
	p.unless(value == "" || len(validation.IsConfigMapKey(value)) == 0, "%s must be a key of letters, digits, '-', '_' and '.'", key)
}
