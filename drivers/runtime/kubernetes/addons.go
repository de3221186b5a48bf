package kubernetes

import (
	"cmp"
	"time"
)

// AddOns are the containers and objects that a site adds to its components.
// Nil turns one off. Images must be given; any other empty field takes the value that ONAP uses.
type AddOns struct {
	LogSidecar *LogSidecar
	TLSInit    *TLSInit

	// External certificates come from CertManager if that is set, and otherwise from CertService.
	CertService *CertService
	CertManager *CertManager
	Subject     Subject
	// PostProcessorImage, if set, merges an external certificate into the files of TLSInit.
	PostProcessorImage string
}

// LogSidecar ships the logs of each component that names a log directory.
type LogSidecar struct {
	Image string
	// ConfigKey of ConfigMap is mounted at ConfigPath.
	ConfigMap, ConfigKey, ConfigPath string
	DataPath                         string
	// LogPath holds a folder named after the component, with its logs.
	LogPath string
}

// TLSInit fills the certificate directory of every component before that starts.
type TLSInit struct {
	Image string
	// OutputPath is where the image writes.
	OutputPath string
	// CertDirectory is where a component that names no directory finds the files.
	CertDirectory string
}

// CertService is the client of ONAP's certificate service, run as an init container.
type CertService struct {
	Image   string
	URL     string
	Timeout time.Duration
	// Secret holds the stores with which the client proves itself to the service.
	Secret                                                         string
	KeystoreKey, KeystorePasswordSecret, KeystorePasswordKey       string
	TruststoreKey, TruststorePasswordSecret, TruststorePasswordKey string
}

// CertManager names the issuer that signs Certificate objects.
type CertManager struct {
	Issuer, IssuerKind, IssuerGroup string
}

// Subject is what external certificates say besides their common name.
type Subject struct {
	Country, State, Locality, Organization, OrganizationalUnit string
}

// withDefaults leaves what a points to unchanged.
func (a AddOns) withDefaults() AddOns {
	if given := a.LogSidecar; given != nil {
		a.LogSidecar = &LogSidecar{
			Image:      given.Image,
			ConfigMap:  cmp.Or(given.ConfigMap, "filebeat-conf"),
			ConfigKey:  cmp.Or(given.ConfigKey, "filebeat.yml"),
			ConfigPath: cmp.Or(given.ConfigPath, "/usr/share/filebeat/filebeat.yml"),
			DataPath:   cmp.Or(given.DataPath, "/usr/share/filebeat/data"),
			LogPath:    cmp.Or(given.LogPath, "/var/log/onap"),
		}
	}
	if given := a.TLSInit; given != nil {
		a.TLSInit = &TLSInit{
			Image:         given.Image,
			OutputPath:    cmp.Or(given.OutputPath, "/opt/app/osaaf"),
			CertDirectory: cmp.Or(given.CertDirectory, defaultCertDirectory),
		}
	}
	if given := a.CertService; given != nil {
		a.CertService = &CertService{
			Image:                    given.Image,
			URL:                      cmp.Or(given.URL, "https://oom-cert-service:8443/v1/certificate/"),
			Timeout:                  cmp.Or(given.Timeout, 30*time.Second),
			Secret:                   cmp.Or(given.Secret, "oom-cert-service-client-tls-secret"),
			KeystoreKey:              cmp.Or(given.KeystoreKey, "keystore.jks"),
			KeystorePasswordSecret:   cmp.Or(given.KeystorePasswordSecret, "oom-cert-service-keystore-password"),
			KeystorePasswordKey:      cmp.Or(given.KeystorePasswordKey, passwordKey),
			TruststoreKey:            cmp.Or(given.TruststoreKey, "truststore.jks"),
			TruststorePasswordSecret: cmp.Or(given.TruststorePasswordSecret, "oom-cert-service-truststore-password"),
			TruststorePasswordKey:    cmp.Or(given.TruststorePasswordKey, passwordKey),
		}
	}
	if given := a.CertManager; given != nil {
		a.CertService = nil
		a.CertManager = &CertManager{
			Issuer:      cmp.Or(given.Issuer, "cmpv2-issuer-onap"),
			IssuerKind:  cmp.Or(given.IssuerKind, "CMPv2Issuer"),
			IssuerGroup: cmp.Or(given.IssuerGroup, "certmanager.onap.org"),
		}
	}
	a.Subject = Subject{
		Country:            cmp.Or(a.Subject.Country, "US"),
		State:              cmp.Or(a.Subject.State, "California"),
		Locality:           cmp.Or(a.Subject.Locality, "San-Francisco"),
		Organization:       cmp.Or(a.Subject.Organization, "Linux-Foundation"),
		OrganizationalUnit: cmp.Or(a.Subject.OrganizationalUnit, "ONAP"),
	}
	return a
}
