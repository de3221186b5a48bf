package config

import (
	"net"
	"strconv"
	"strings"
	"unicode"
)

// Temporal is a cluster to use in place of the embedded server.
type Temporal struct {
	Address   string       `yaml:"address"`
	Namespace string       `yaml:"namespace"`
	APIKey    string       `yaml:"api_key"`
	TLS       *TemporalTLS `yaml:"tls"`
	// UIURL is the base of links to the cluster's Web UI.
	UIURL string `yaml:"ui_url"`
}

// TemporalTLS says whom to trust and, for mutual TLS, who we are.
type TemporalTLS struct {
	CAFile     string `yaml:"ca_file"`
	CertFile   string `yaml:"cert_file"`
	KeyFile    string `yaml:"key_file"`
	ServerName string `yaml:"server_name"`
}

func (p *problems) checkTemporal(c *Config) {
	t := c.Temporal
	if t == nil {
		return
	}
	p.unless(IsHostPort(t.Address), "temporal.address must be a host and port, such as temporal:7233")
	p.unless(!strings.ContainsFunc(t.Namespace, unicode.IsSpace), "temporal.namespace must have no spaces")
	p.unless(!strings.ContainsFunc(strings.TrimSpace(t.APIKey), func(r rune) bool { return r <= ' ' || r > '~' }),
		"temporal.api_key must be the key alone, in ASCII with no spaces")
	p.unless(t.TLS == nil || (t.TLS.CertFile == "") == (t.TLS.KeyFile == ""), "temporal.tls.cert_file and key_file must be given together")
	if t.UIURL != "" {
		p.checkURL("temporal.ui_url", t.UIURL)
	}
}

// IsHostPort reports whether an address is a host and a port, with no scheme or credentials.
func IsHostPort(address string) bool {
	host, port, err := net.SplitHostPort(address)
	number, portErr := strconv.ParseUint(port, 10, 16)
	return err == nil && portErr == nil && number > 0 && host != "" && !strings.ContainsAny(host, "/@ ")
}
