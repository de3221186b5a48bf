// Package certs keeps a private certificate authority and issues the server
// certificate that components trust through it.
package certs

import (
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

// dnsName allows underscores, which DCAE's service names have.
var dnsName = regexp.MustCompile(`^(\*\.)?[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*$`)

// Bundle is what a server and its clients need for TLS.
type Bundle struct {
	Certificate tls.Certificate
	// CAFile is the absolute path of a file that holds CAPEM, the authority's certificate.
	CAFile string
	CAPEM  []byte
}

// Ensure issues a new server certificate for names, which are DNS names and IP
// addresses. The authority is created in dir the first time, and kept after that.
func Ensure(dir string, names []string) (Bundle, error) {
	ca, err := openAuthority(dir)
	if err != nil {
		return Bundle{}, fmt.Errorf("open the certificate authority in %s: %w", dir, err)
	}
	return ca.bundle(names)
}

func (ca authority) bundle(names []string) (Bundle, error) {
	template, err := serverTemplate(names)
	if err != nil {
		return Bundle{}, fmt.Errorf("issue a server certificate: %w", err)
	}
	// Nothing renews it while the server runs, and its key never leaves memory.
	template.NotAfter = ca.Leaf.NotAfter
	certificate, err := issue(template, &ca.Certificate)
	if err != nil {
		return Bundle{}, fmt.Errorf("issue a server certificate: %w", err)
	}
	return Bundle{Certificate: certificate, CAFile: ca.publicFile, CAPEM: ca.publicPEM}, nil
}

func serverTemplate(names []string) (*x509.Certificate, error) {
	if len(names) == 0 {
		return nil, errors.New("it needs at least one DNS name or IP address")
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "Loopwright server"},
		KeyUsage:              x509.KeyUsageDigitalSignature,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		BasicConstraintsValid: true,
	}
	var unusable []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		host := strings.ToLower(strings.TrimSuffix(name, "."))
		if address, err := netip.ParseAddr(strings.Trim(name, "[]")); err == nil {
			template.IPAddresses = append(template.IPAddresses, address.AsSlice())
		} else if dnsName.MatchString(host) {
			template.DNSNames = append(template.DNSNames, host)
		} else {
			unusable = append(unusable, name)
		}
	}
	if len(unusable) > 0 {
		return nil, fmt.Errorf("each name must be an ASCII DNS name or an IP address, with no port, unlike %q", unusable)
	}
	return template, nil
}
