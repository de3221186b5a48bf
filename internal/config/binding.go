package config

import "net/netip"

// Binding says how components reach the config binding service.
type Binding struct {
	Advertise string `yaml:"advertise"`
	// HTTPPort and HTTPSPort are those at Advertise, if they are not this process's own.
	HTTPPort         int    `yaml:"http_port"`
	HTTPSPort        int    `yaml:"https_port"`
	ComponentsUseTLS bool   `yaml:"components_use_tls"`
	RequireToken     bool   `yaml:"require_token"`
	CertFile         string `yaml:"cert_file"`
	KeyFile          string `yaml:"key_file"`
	CAFile           string `yaml:"ca_file"`
}

func (p *problems) checkConfigBinding(c Binding) {
	if c.Advertise != "" {
		address, err := netip.ParseAddr(c.Advertise)
		p.unless(err == nil && !address.IsUnspecified(), "config_binding.advertise must be the IP address at which components reach this machine")
	}
	p.unless((c.CertFile == "") == (c.KeyFile == ""), "config_binding.cert_file and key_file must be given together")
	p.unless(c.CAFile == "" || c.CertFile != "", "config_binding.ca_file needs the cert_file that it signed")
	p.unless(!c.ComponentsUseTLS || c.CertFile == "" || c.CAFile != "", "config_binding.components_use_tls needs ca_file, for components to verify cert_file with")
}
