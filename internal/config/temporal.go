package config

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
	p.unless(c.Temporal == nil || c.Temporal.Address != "", "temporal.address must be given, such as temporal:7233")
}
