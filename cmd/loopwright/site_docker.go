package main

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/docker"
	"github.com/loopwright/loopwright/internal/certs"
	"github.com/loopwright/loopwright/internal/config"
)

const (
	dockerTLSPort      = 2376
	standardCBSTLSPort = 10443
)

func (s *site) addDocker() (err error) {
	settings := s.settings.Docker
	hosts := activities.DockerHosts{Named: map[string]activities.DockerHost{}, Containerized: settings.RunContainerizedOn}
	for _, name := range slices.Sorted(maps.Keys(settings.Hosts)) {
		host := settings.Hosts[name]
		pool := s.settings.PoolOfHost(host)
		options, tlsErr := s.dockerOptions(pool, "docker.hosts."+name, host.DockerAccess)
		options.Address, options.Advertise = host.Address, host.Advertise
		engine, engineErr := docker.New(options)
		err = errors.Join(err, tlsErr, engineErr)
		hosts.Named[name] = activities.DockerHost{Runtime: engine, Locations: host.Locations, Pool: pool}
	}
	if discover := settings.Discover; discover != nil {
		options, tlsErr := s.dockerOptions(config.RuntimePool, "docker.discover", discover.DockerAccess)
		err = errors.Join(err, tlsErr)
		hosts.Discovered = docker.Fleet{Port: cmp.Or(discover.Port, dockerTLSPort), Options: options}
	}
	s.Runtimes.Docker = hosts
	onMachines, machinesErr := s.dockerOptions(config.SSHPool, "clouds", config.DockerAccess{})
	s.Clouds.Docker = onMachines
	return errors.Join(err, machinesErr)
}

// dockerOptions reads the TLS files only for a pool that the process works for.
func (s *site) dockerOptions(pool, key string, access config.DockerAccess) (options docker.Options, err error) {
	// For an offline plan nothing listens, so the configuration and the standard ports stand in.
	options = docker.Options{Logins: map[string]docker.Login{}, Discovery: runtime.Discovery{
		Host:     s.settings.ConfigBinding.Advertise,
		HTTPPort: cmp.Or(s.cbs.httpPort, standardCBSPort), HTTPSPort: cmp.Or(s.cbs.tlsPort, standardCBSTLSPort),
		ConsulHost: s.consulHost(),
	}}
	if address := cmp.Or(s.cbs.advertised, s.cbs.local); address.IsValid() {
		options.Discovery.Host = address.String()
	}
	_, options.CACertificate = s.cbs.forComponents()
	for registry, login := range s.settings.Docker.Registries {
		options.Logins[registry] = docker.Login(login)
	}
	if s.worksFor(pool) {
		options.TLS, err = dockerTLS(key, access)
	}
	return options, lacksCredentials(pool, err)
}

func dockerTLS(key string, access config.DockerAccess) (*tls.Config, error) {
	trusted, err := certs.Trust(key, access.CAFile)
	if err != nil || access.CertFile == "" {
		return trusted, err
	}
	certificate, err := tls.LoadX509KeyPair(access.CertFile, access.KeyFile)
	if err != nil {
		return nil, fmt.Errorf("%s.cert_file and key_file: %w", key, err)
	}
	trusted = cmp.Or(trusted, &tls.Config{})
	trusted.Certificates = []tls.Certificate{certificate}
	return trusted, nil
}
