package config

// TLS is the certificate of every listener.
type TLS struct {
	CertFile string `yaml:"cert_file"`
	KeyFile  string `yaml:"key_file"`
	// CAFile signed it, for this program's own connections to the embedded Temporal server.
	CAFile string `yaml:"ca_file"`
	// ClientCAFile, if set, signs the certificates that the embedded Temporal server asks of clients.
	ClientCAFile string `yaml:"client_ca_file"`
}

// Auth says who may call, and in what role.
type Auth struct {
	Users  map[string]User  `yaml:"users"`
	Tokens map[string]Token `yaml:"tokens"`
	OIDC   *OIDC            `yaml:"oidc"`
}

// User signs in with HTTP Basic.
type User struct {
	PasswordHash string `yaml:"password_hash"`
	Role         string `yaml:"role"`
}

// Token is sent as a bearer token.
type Token struct {
	SHA256 string `yaml:"sha256"`
	Role   string `yaml:"role"`
}

// OIDC accepts the tokens of an identity provider.
type OIDC struct {
	Issuer   string `yaml:"issuer"`
	Audience string `yaml:"audience"`
	CAFile   string `yaml:"ca_file"`
	// Roles maps values of the claim RolesClaim to roles.
	RolesClaim string            `yaml:"roles_claim"`
	Roles      map[string]string `yaml:"roles"`
}

func (p *problems) checkAuth(c *Config) {
	p.unless(c.TLS == nil || c.TLS.CertFile != "" && c.TLS.KeyFile != "", "tls needs cert_file and key_file")
}
