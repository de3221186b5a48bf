package config

import (
	"math"
	"net/netip"
	"path"
)

// Binding says how components reach the config binding service.
type Binding struct {
	Advertise string `yaml:"advertise"`
	// Announce is false where something else tells Consul and Kubernetes where config binding is.
	Announce bool `yaml:"announce"`
	// HTTPPort and HTTPSPort are those at Advertise, if they are not this process's own.
	HTTPPort         int  `yaml:"http_port"`
	HTTPSPort        int  `yaml:"https_port"`
	ComponentsUseTLS bool `yaml:"components_use_tls"`
	RequireToken     bool `yaml:"require_token"`
	// OtherComponents are patterns for the names of components that something else has published.
	OtherComponents []string `yaml:"other_components"`
	CertFile        string   `yaml:"cert_file"`
	KeyFile         string   `yaml:"key_file"`
	CAFile          string   `yaml:"ca_file"`
}

func (p *problems) checkConfigBinding(c Binding) {
	if c.Advertise != "" {
		address, err := netip.ParseAddr(c.Advertise)
		p.unless(err == nil && !address.IsUnspecified(), "config_binding.advertise must be the IP address at which components reach this machine")
	}
	p.unless(c.HTTPPort >= 0 && c.HTTPPort <= math.MaxUint16, "config_binding.http_port must be from 1 to 65535")
	p.unless(c.HTTPSPort >= 0 && c.HTTPSPort <= math.MaxUint16, "config_binding.https_port must be from 1 to 65535")
	for i, pattern := range c.OtherComponents {
		_, err := path.Match(pattern, "")
		p.unless(err == nil, "config_binding.other_components[%d] must be a name, in which * stands for any text", i)
	}
	p.unless(!c.RequireToken || len(c.OtherComponents) == 0, "config_binding.other_components cannot go with require_token, since those have no token")
	p.unless((c.CertFile == "") == (c.KeyFile == ""), "config_binding.cert_file and key_file must be given together")
	p.unless(c.CAFile == "" || c.CertFile != "", "config_binding.ca_file needs the cert_file that it signed")
	p.unless(!c.ComponentsUseTLS || c.CertFile == "" || c.CAFile != "", "config_binding.components_use_tls needs ca_file, for components to verify cert_file with")
}
