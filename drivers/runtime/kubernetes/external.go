package kubernetes

import (
	"path"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/loopwright/loopwright/drivers/runtime"
)

const (
	// externalFolder holds an external certificate's files, below the directory that the blueprint names.
	externalFolder    = "external"
	issuedVolume      = "certmanager-certs-volume"
	clientCredentials = "/etc/onap/oom/certservice/certs"
	passwordKey       = "password"
	pemType           = "PEM"
)

func (s site) addExternalCertificate(l *layout, c runtime.Component) {
	directory, wanted := s.certDirectory(c), c.AddOns.ExternalCertificate
	external := path.Join(wanted.Directory, externalFolder)
	processed := []corev1.VolumeMount{mount(tlsVolume, directory)}

	switch {
	case s.addOns.CertManager != nil:
		l.mounts = append(l.mounts, mount(l.add(issuedVolume, issuedFiles(c)), external))
		processed = append(processed, mount(issuedVolume, path.Join(directory, externalFolder)))
	case s.addOns.CertService != nil:
		l.addCertServiceClient(*s.addOns.CertService, s.addOns.Subject, c)
		if path.Clean(wanted.Directory) != directory {
			l.mounts = append(l.mounts, mountPart(tlsVolume, externalFolder, external))
		}
	}
	if image := s.addOns.PostProcessorImage; image != "" && s.addOns.TLSInit != nil {
		l.inits = append(l.inits, addedContainer(c, "cert-post-processor", image, postProcessorEnv(directory, wanted.Type), processed...))
	}
}

func (l *layout) addCertServiceClient(service CertService, subject Subject, c runtime.Component) {
	wanted := c.AddOns.ExternalCertificate
	stores := l.add("tls-volume", projected(secretFiles(service.Secret,
		corev1.KeyToPath{Key: service.KeystoreKey, Path: service.KeystoreKey},
		corev1.KeyToPath{Key: service.TruststoreKey, Path: service.TruststoreKey})))

	client := addedContainer(c, "cert-service-client", service.Image, map[string]string{
		"REQUEST_URL":       service.URL,
		"REQUEST_TIMEOUT":   strconv.FormatInt(service.Timeout.Milliseconds(), 10),
		"OUTPUT_PATH":       path.Join(wanted.Directory, externalFolder),
		"OUTPUT_TYPE":       wanted.Type,
		"CA_NAME":           wanted.Authority,
		"COMMON_NAME":       wanted.CommonName,
		"SANS":              strings.Join(wanted.SANs, ","),
		"ORGANIZATION":      subject.Organization,
		"ORGANIZATION_UNIT": subject.OrganizationalUnit,
		"LOCATION":          subject.Locality,
		"STATE":             subject.State,
		"COUNTRY":           subject.Country,
		"KEYSTORE_PATH":     path.Join(clientCredentials, service.KeystoreKey),
		"TRUSTSTORE_PATH":   path.Join(clientCredentials, service.TruststoreKey),
	}, mount(tlsVolume, wanted.Directory), mount(stores, clientCredentials))
	client.Env = append(client.Env,
		secretVariable("KEYSTORE_PASSWORD", service.KeystorePasswordSecret, service.KeystorePasswordKey),
		secretVariable("TRUSTSTORE_PASSWORD", service.TruststorePasswordSecret, service.TruststorePasswordKey))
	l.inits = append(l.inits, client)

	needs := func(name, key string) {
		l.needs = append(l.needs, need{secret: true, name: name, key: key, setting: "external_cert.cert_service"})
	}
	needs(service.Secret, service.KeystoreKey)
	needs(service.Secret, service.TruststoreKey)
	needs(service.KeystorePasswordSecret, service.KeystorePasswordKey)
	needs(service.TruststorePasswordSecret, service.TruststorePasswordKey)
}

// issuedFiles gives what cert-manager issues the file names that the certificate service's client writes.
func issuedFiles(c runtime.Component) corev1.VolumeSource {
	names, certType := namesOf(c), c.AddOns.ExternalCertificate.Type
	if certType == pemType {
		return projected(secretFiles(names.issued,
			corev1.KeyToPath{Key: "tls.crt", Path: "keystore.pem"},
			corev1.KeyToPath{Key: "tls.key", Path: "key.pem"},
			corev1.KeyToPath{Key: "ca.crt", Path: "truststore.pem"}))
	}
	keystore, truststore := "keystore."+strings.ToLower(certType), "truststore."+strings.ToLower(certType)
	return projected(
		secretFiles(names.issued, corev1.KeyToPath{Key: keystore, Path: keystore}, corev1.KeyToPath{Key: truststore, Path: truststore}),
		secretFiles(names.storePassword, corev1.KeyToPath{Key: passwordKey, Path: "keystore.pass"}, corev1.KeyToPath{Key: passwordKey, Path: "truststore.pass"}))
}

// postProcessorEnv asks for the external truststore to be merged into trust.jks, and for the keystore to replace the site's.
func postProcessorEnv(directory, certType string) map[string]string {
	own := func(file string) string { return path.Join(directory, file) }
	external := func(file string) string { return path.Join(directory, externalFolder, file) }
	extension := strings.ToLower(certType)
	trustPassword, keyFrom, keyTo := external("truststore.pass"), external("keystore.pass"), own(extension+".pass")
	if certType == pemType {
		trustPassword, keyFrom, keyTo = "", external("key.pem"), own("key.pem")
	}
	return map[string]string{
		"TRUSTSTORES_PATHS":           own("trust.jks") + ":" + external("truststore."+extension),
		"TRUSTSTORES_PASSWORDS_PATHS": own("trust.pass") + ":" + trustPassword,
		"KEYSTORE_SOURCE_PATHS":       external("keystore."+extension) + ":" + keyFrom,
		"KEYSTORE_DESTINATION_PATHS":  own("cert."+extension) + ":" + keyTo,
	}
}

func projected(sources ...corev1.VolumeProjection) corev1.VolumeSource {
	return corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{Sources: sources}}
}

func secretFiles(secret string, files ...corev1.KeyToPath) corev1.VolumeProjection {
	return corev1.VolumeProjection{Secret: &corev1.SecretProjection{LocalObjectReference: corev1.LocalObjectReference{Name: secret}, Items: files}}
}
