package runtime

import (
	"maps"
	"net"
	"net/url"
	"slices"
	"strconv"
)

const (
	urlVariable   = "CBS_CONFIG_URL"
	tokenVariable = "CBS_TOKEN"
)

// SetToken has the component told its token for config binding, on its own and within CBS_CONFIG_URL.
func (c *Component) SetToken(token string) {
	c.Env[tokenVariable] = token
	c.SecretEnv = slices.Compact(slices.Sorted(slices.Values(append(c.SecretEnv, urlVariable, tokenVariable))))
}

// Discovery says how components find config binding and Consul.
type Discovery struct {
	// Host, HTTPPort and HTTPSPort reach config binding from inside a component.
	Host      string
	HTTPPort  int
	HTTPSPort int
	// ConsulHost is empty when there is no Consul.
	ConsulHost string
}

// Env returns the component's whole environment. caFile is where the component
// sees config binding's CA certificate, or "" if it has none. Clients switch to
// HTTPS as soon as DCAE_CA_CERTPATH is set, so it must never name a missing file.
func (d Discovery) Env(c Component, caFile string) map[string]string {
	scheme, port := "http", d.HTTPPort
	if caFile != "" {
		scheme, port = "https", d.HTTPSPort
	}
	configURL := url.URL{
		Scheme: scheme,
		Host:   net.JoinHostPort(d.Host, strconv.Itoa(port)),
		Path:   "/service_component_all/" + c.Name,
	}
	if slices.Contains(c.SecretEnv, urlVariable) && c.Env[tokenVariable] != "" {
		configURL.RawQuery = url.Values{"token": {c.Env[tokenVariable]}}.Encode()
	}
	env := map[string]string{
		"HOSTNAME":                            c.Name,
		urlVariable:                           configURL.String(),
		"CONFIG_BINDING_SERVICE":              d.Host,
		"CONFIG_BINDING_SERVICE_SERVICE_PORT": strconv.Itoa(d.HTTPPort),
	}
	if d.ConsulHost != "" {
		env["CONSUL_HOST"] = d.ConsulHost
	}
	if caFile != "" {
		env["DCAE_CA_CERTPATH"] = caFile
	}
	maps.Copy(env, c.Env)
	return env
}
