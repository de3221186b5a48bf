package config

import (
	"maps"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	// Above cost 16, one check would take longer than a caller waits.
	bcryptHash = regexp.MustCompile(`^\$2[aby]\$(0[4-9]|1[0-6])\$[./A-Za-z0-9]{53}$`)
	sha256Hex  = regexp.MustCompile(`^[0-9a-fA-F]{64}$`)
)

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
	// NameClaim names the caller in records, in place of sub.
	NameClaim string `yaml:"name_claim"`
	// Roles maps values of the claim RolesClaim to roles.
	RolesClaim string            `yaml:"roles_claim"`
	Roles      map[string]string `yaml:"roles"`
}

func (p *problems) checkAuth(c *Config) {
	p.unless(c.TLS == nil || c.TLS.CertFile != "" && c.TLS.KeyFile != "", "tls needs cert_file and key_file")
	a := c.Auth
	if a == nil {
		return
	}
	p.unless(len(a.Users)+len(a.Tokens) > 0 || a.OIDC != nil, "auth lets nobody in: give it users, tokens or oidc")
	for _, name := range slices.Sorted(maps.Keys(a.Users)) {
		p.checkCaller("auth.users", name, a.Users[name].Role)
		p.unless(bcryptHash.MatchString(a.Users[name].PasswordHash),
			"auth.users.%s.password_hash must be a bcrypt hash of cost 4 to 16, as loopwright auth hash-password prints", name)
	}
	holders := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(a.Tokens)) {
		hash := strings.ToLower(a.Tokens[name].SHA256)
		p.checkCaller("auth.tokens", name, a.Tokens[name].Role)
		p.unless(sha256Hex.MatchString(hash), "auth.tokens.%s.sha256 must be 64 hex digits, as loopwright auth new-token prints", name)
		p.unless(hash == "" || holders[hash] == "", "auth.tokens.%s has the same sha256 as %s: give each a token of its own", name, holders[hash])
		holders[hash] = name
	}
	if a.OIDC != nil {
		p.checkOIDC(*a.OIDC)
	}
}

func (p *problems) checkCaller(key, name, role string) {
	p.unless(name != "" && !strings.Contains(name, ":") && !strings.ContainsFunc(name, unicode.IsControl),
		"a name under %s must be one line of text, without a colon", key)
	p.checkRole(key+"."+name+".role", role)
}

func (p *problems) checkRole(key, role string) {
	p.unless(slices.Contains([]string{"viewer", "operator", "admin"}, role), "%s must be viewer, operator or admin", key)
}

func (p *problems) checkOIDC(o OIDC) {
	p.checkURL("auth.oidc.issuer", o.Issuer)
	if issuer, err := url.Parse(o.Issuer); err == nil && issuer.Scheme == "http" {
		address, _ := netip.ParseAddr(issuer.Hostname()) // a name is not loopback
		p.unless(address.IsLoopback() || issuer.Hostname() == "localhost", "auth.oidc.issuer must start with https://, or its keys could be swapped on the way")
	}
	p.unless(o.Audience != "", "auth.oidc.audience must be given: it is the aud claim of the tokens meant for this server")
	p.unless(len(o.Roles) > 0, "auth.oidc.roles must map at least one value of the roles claim to a role")
	for _, value := range slices.Sorted(maps.Keys(o.Roles)) {
		p.checkRole("auth.oidc.roles."+value, o.Roles[value])
	}
}
