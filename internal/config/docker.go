package config

import (
	"maps"
	"math"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// Docker is the engines that run components.
type Docker struct {
	Hosts map[string]DockerHost `yaml:"hosts"`
	// RunContainerizedOn names the host that runs containerized types for which there is no cluster.
	RunContainerizedOn string           `yaml:"run_containerized_on"`
	Discover           *DockerDiscovery `yaml:"discover"`
	// Registries holds logins by the registry's host, as image names spell it.
	Registries map[string]RegistryLogin `yaml:"registries"`
}

// DockerHost is one engine.
type DockerHost struct {
	Address      string `yaml:"address"`
	DockerAccess `yaml:",inline"`
	// Advertise is the address at which the ports that the engine publishes are reached.
	Advertise string   `yaml:"advertise"`
	Locations []string `yaml:"locations"`
}

// DockerDiscovery reaches the engines that are only in the service catalog.
type DockerDiscovery struct {
	Port         int `yaml:"port"`
	DockerAccess `yaml:",inline"`
}

// DockerAccess is how an engine is reached over TCP.
type DockerAccess struct {
	CAFile   string `yaml:"ca_file"`
	CertFile string `yaml:"cert_file"`
	KeyFile  string `yaml:"key_file"`
	// Insecure allows plain TCP to another machine.
	Insecure bool `yaml:"insecure"`
}

// UsesTLS reports whether any TLS file is given.
func (a DockerAccess) UsesTLS() bool { return a.CAFile != "" || a.CertFile != "" }

// RegistryLogin is an account at an image registry.
type RegistryLogin struct {
	Username string `yaml:"username"`
	Password string `yaml:"password"`
}

func (p *problems) checkDocker(d Docker) {
	for _, name := range slices.Sorted(maps.Keys(d.Hosts)) {
		p.unless(name != "", "every host under docker.hosts must have a name")
		p.checkDockerHost("docker.hosts."+name, d.Hosts[name])
	}
	_, found := d.Hosts[d.RunContainerizedOn]
	p.unless(found || d.RunContainerizedOn == "", "docker.run_containerized_on must be the name of a host under docker.hosts")
	if d.Discover != nil {
		p.unless(d.Discover.Port >= 0 && d.Discover.Port <= math.MaxUint16, "docker.discover.port must be a port")
		p.checkDockerAccess("docker.discover", d.Discover.DockerAccess, false)
	}
	for i, registry := range slices.Sorted(maps.Keys(d.Registries)) {
		if registry == "" || strings.ContainsAny(registry, "/@ ") {
			p.unless(false, "key %d of docker.registries, in sorted order, must be a host or host:port alone, as image names spell it", i+1)
			continue
		}
		login := d.Registries[registry]
		p.unless(login.Username != "" && login.Password != "", "docker.registries.%s needs a username and a password", registry)
	}
}

func (p *problems) checkDockerHost(key string, h DockerHost) {
	address, err := url.Parse(h.Address)
	plain := err == nil && address.User == nil && address.RawQuery == "" && address.Fragment == ""
	switch {
	case plain && address.Scheme == "unix" && address.Host == "" && address.Path != "":
		p.unless(h.DockerAccess == DockerAccess{}, "%s is a socket, so it takes no ca_file, cert_file, key_file or insecure", key)
	case plain && address.Scheme == "tcp" && address.Hostname() != "" && address.Port() != "" && address.Path == "":
		ip, _ := netip.ParseAddr(address.Hostname())
		p.checkDockerAccess(key, h.DockerAccess, ip.IsLoopback() || address.Hostname() == "localhost")
	default:
		p.unless(false, "%s.address must be unix:///path/to/socket or tcp://host:port", key)
	}
	ip, err := netip.ParseAddr(h.Advertise)
	p.unless(err == nil && !ip.IsUnspecified() || err != nil && !strings.ContainsAny(h.Advertise, ":/@ "),
		"%s.advertise must be the host's IP address or name alone, with no scheme or port", key)
}

func (p *problems) checkDockerAccess(key string, a DockerAccess, loopback bool) {
	p.unless((a.CertFile == "") == (a.KeyFile == ""), "%s.cert_file and key_file must be given together", key)
	p.unless(a.UsesTLS() || a.Insecure || loopback,
		"%s would use plain TCP, which lets anyone on the network control the host: set ca_file, cert_file and key_file, or insecure: true", key)
	p.unless(!a.UsesTLS() || !a.Insecure, "%s.insecure means plain TCP, so it cannot go with ca_file or cert_file", key)
}
