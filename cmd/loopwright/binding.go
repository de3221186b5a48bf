package main

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"slices"

	"github.com/loopwright/loopwright/apiserver/configbinding"
	"github.com/loopwright/loopwright/internal/certs"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/secrets"
)

// binding is how components reach config binding.
type binding struct {
	// advertised is not valid if the listener takes every address and the configuration names none.
	advertised        netip.Addr
	local             netip.Addr
	httpPort, tlsPort int
	// hosts are the names that components may call it by.
	hosts []string
	certs.Bundle
	componentsUseTLS bool
	announced        bool
	// shared is set if other servers may serve it too.
	shared bool
}

func (s *server) configBinding() http.Handler {
	access := configbinding.Access{Publisher: s.steps.Publisher, Others: s.settings.ConfigBinding.OtherComponents}
	if s.settings.ConfigBinding.RequireToken {
		access.BearerOf = s.site.Secrets.BearerOf
	}
	return configbinding.New(s.site.Secrets.Unsealing(s.served), access, s.log)
}

func (s *server) newBinding(vault *secrets.Vault) (b binding, err error) {
	settings := s.settings
	b = locateBinding(settings.ConfigBinding, s.listeners)
	b.hosts = slices.Concat([]string{"config-binding-service", "config_binding_service"}, settings.API.AllowedHosts)
	b.componentsUseTLS = settings.ConfigBinding.ComponentsUseTLS
	b.announced, b.shared = settings.ConfigBinding.Announce, settings.Database != nil
	if settings.Kubernetes != nil && settings.Kubernetes.Namespace != "" {
		qualified := "config-binding-service." + settings.Kubernetes.Namespace
		b.hosts = append(b.hosts, qualified, qualified+".svc", qualified+".svc.cluster.local")
	}

	if settings.ConfigBinding.CertFile != "" {
		b.Bundle, err = loadCertificate(settings.ConfigBinding)
		return b, err
	}
	names := slices.Concat(b.hosts, []string{"localhost", b.local.String()})
	if b.advertised.IsValid() {
		names = append(names, b.advertised.String())
	}
	b.Bundle, err = certs.Derive(s.dir.certs(), vault.Derive("certificate authority"), names)
	return b, err
}

// locateBinding finds the addresses and ports. What the configuration says comes before this process's own listeners.
func locateBinding(settings config.Binding, l *listeners) (b binding) {
	loopback := netip.AddrFrom4([4]byte{127, 0, 0, 1})
	given, _ := netip.ParseAddr(settings.Advertise) // not valid if there is none
	own := cmp.Or(l.cbs, l.cbsTLS)
	if own == nil {
		address := cmp.Or(given, loopback)
		return binding{
			advertised: address, local: address,
			httpPort: cmp.Or(settings.HTTPPort, standardCBSPort), tlsPort: cmp.Or(settings.HTTPSPort, standardCBSPort+tlsPortOffset),
		}
	}
	b = binding{
		advertised: given, local: localAddress(own).Addr(),
		httpPort: cmp.Or(settings.HTTPPort, portOf(l.cbs)), tlsPort: cmp.Or(settings.HTTPSPort, portOf(l.cbsTLS)),
	}
	if bound := addressOf(own).Addr(); !bound.IsUnspecified() {
		b.advertised = cmp.Or(given, bound)
	}
	if b.httpPort != portOf(l.cbs) || b.tlsPort != portOf(l.cbsTLS) {
		b.local = cmp.Or(given, b.local) // those ports are open only there
	}
	return b
}

// portOf is 0 for a listener that is off.
func portOf(listener net.Listener) int {
	if listener == nil {
		return 0
	}
	return int(addressOf(listener).Port())
}

func loadCertificate(settings config.Binding) (bundle certs.Bundle, err error) {
	if bundle.Certificate, err = certs.Pair("config_binding", settings.CertFile, settings.KeyFile); err != nil {
		return bundle, err
	}
	if bundle.CAFile = settings.CAFile; bundle.CAFile != "" {
		if bundle.CAPEM, err = os.ReadFile(bundle.CAFile); err != nil {
			return bundle, fmt.Errorf("config_binding.ca_file: %w", err)
		}
	}
	return bundle, nil
}

// forComponents returns the CA that components get, which is none unless they are to use HTTPS.
func (b binding) forComponents() (caFile string, caPEM []byte) {
	if !b.componentsUseTLS {
		return "", nil
	}
	return b.CAFile, b.CAPEM
}
