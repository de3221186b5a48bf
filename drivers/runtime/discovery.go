package runtime

import (
	"maps"
	"net"
	"net/url"
	"strconv"
)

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
	env := map[string]string{
		"HOSTNAME":                            c.Name,
		"CBS_CONFIG_URL":                      configURL.String(),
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
