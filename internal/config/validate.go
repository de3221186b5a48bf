package config

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
)

var dnsLabel = regexp.MustCompile(`^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?)?$`)

// problems collects what is wrong. It never quotes a value, which may hold a password.
type problems []string

func (p *problems) unless(ok bool, format string, args ...any) {
	if !ok {
		*p = append(*p, fmt.Sprintf(format, args...))
	}
}

func (c *Config) validate(file string) (p problems) {
	if c.API.PublicURL != "" {
		p.checkURL("api.public_url", c.API.PublicURL)
	}
	for i, host := range c.API.AllowedHosts {
		p.unless(host != "" && !strings.ContainsAny(host, ":/ "), "api.allowed_hosts[%d] must be a host name alone, with no scheme or port", i)
	}
	p.checkAuth(c)
	p.checkDatabase(c)
	p.checkTemporal(c)
	p.checkWorkers(c)
	p.checkTelemetry(c.Telemetry)
	p.checkSecrets(c.Secrets)
	p.checkConfigBinding(c.ConfigBinding)
	if c.Inventory != nil {
		p.checkEndpoint("inventory", *c.Inventory)
	}
	p.checkPolicy(c.Policy)
	if c.Consul != nil {
		p.unless(c.Consul.Address != "", "consul.address must be given, such as 127.0.0.1:8500")
		p.checkConnection("consul", c.Consul.Connection)
	}
	p.checkProcess(c.Process)
	for i, allowed := range c.Volumes.AllowedHostPaths {
		p.unless(strings.HasPrefix(allowed, "/"), "volumes.allowed_host_paths[%d] must be an absolute path", i)
	}
	if c.Kubernetes != nil {
		p.unless(dnsLabel.MatchString(c.Kubernetes.Namespace), "kubernetes.namespace must be up to 63 lower-case letters, digits and hyphens")
	}
	p.checkKubernetes(c.Kubernetes)
	p.checkDocker(c.Docker)
	p.checkDMaaP(c.DMaaP)
	p.checkPostgres(c.Postgres)
	p.checkControllers(c.Controllers)
	p.checkHoming(c.Homing)
	p.checkClouds(c.Clouds)
	p.checkUploads(c, file)
	p.checkMachines(c.Machines)
	p.checkOperations(c.Operations)
	p.checkDrift(c.Drift)
	return p
}

func (p *problems) checkURL(key, value string) { p.checkURLOf(key, value, "http", "https") }

func (p *problems) checkURLOf(key, value string, schemes ...string) {
	parsed, err := url.Parse(value)
	if err != nil || !slices.Contains(schemes, parsed.Scheme) || parsed.Host == "" {
		p.unless(false, "%s must be a URL that starts with %s://", key, strings.Join(schemes, ":// or "))
		return
	}
	p.unless(parsed.User == nil, "%s must not hold credentials, since it appears in messages", key)
	p.unless(parsed.RawQuery == "" && parsed.Fragment == "", "%s must have no query or fragment", key)
}

func (p *problems) checkEndpoint(key string, e Endpoint) {
	p.checkURL(key+".url", e.URL)
	p.checkCredentials(key, e)
}

func (p *problems) checkConnection(key string, c Connection) {
	p.unless((c.CertFile == "") == (c.KeyFile == ""), "%s.cert_file and key_file must be given together", key)
	p.unless(c.Timeout >= 0, "%s.timeout must not be negative", key)
}

func (p *problems) checkCredentials(key string, e Endpoint) {
	p.checkConnection(key, e.Connection)
	p.unless(e.Password == "" || e.Username != "", "%s.password needs a username", key)
	for _, name := range slices.Sorted(maps.Keys(e.Headers)) {
		p.unless(httpguts.ValidHeaderFieldName(name) && httpguts.ValidHeaderFieldValue(e.Headers[name]),
			"%s.headers.%s is not a valid HTTP header", key, name)
	}
}

func (p *problems) checkOperations(o Operations) {
	for _, limit := range []struct {
		key   string
		value time.Duration
	}{{"install_timeout", o.InstallTimeout}, {"start_grace", o.StartGrace}, {"call_timeout", o.CallTimeout}} {
		p.unless(limit.value > 0, "operations.%s must be more than 0s", limit.key)
	}
	p.unless(o.MaxWait >= 0, "operations.max_wait must not be negative")
	p.unless(o.VisibilityLag >= 0, "operations.visibility_lag must not be negative")
	p.unless(o.Retention >= 0, "operations.retention must not be negative")
	p.unless(o.Attempts > 0, "operations.attempts must be 1 or more")
}
