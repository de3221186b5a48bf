package main

import (
	"crypto/tls"
	"fmt"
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
}

func (s *server) configBinding() http.Handler {
	return configbinding.New(s.site.Secrets.Unsealing(s.served), s.log)
}

func (s *server) newBinding(*secrets.Vault) (b binding, err error) {
	settings, l, certDir := s.settings, s.listeners, s.dir.certs()
	b = binding{
		local:    localAddress(l.cbs).Addr(),
		httpPort: int(addressOf(l.cbs).Port()), tlsPort: int(addressOf(l.cbsTLS).Port()),
		hosts:            slices.Concat([]string{"config-binding-service", "config_binding_service"}, settings.API.AllowedHosts),
		componentsUseTLS: settings.ConfigBinding.ComponentsUseTLS,
	}
	if settings.Kubernetes != nil && settings.Kubernetes.Namespace != "" {
		qualified := "config-binding-service." + settings.Kubernetes.Namespace
		b.hosts = append(b.hosts, qualified, qualified+".svc", qualified+".svc.cluster.local")
	}
	if given, err := netip.ParseAddr(settings.ConfigBinding.Advertise); err == nil {
		b.advertised = given
	} else if bound := addressOf(l.cbs).Addr(); !bound.IsUnspecified() {
		b.advertised = bound
	}

	if settings.ConfigBinding.CertFile != "" {
		b.Bundle, err = loadCertificate(settings.ConfigBinding)
		return b, err
	}
	names := slices.Concat(b.hosts, []string{"localhost", b.local.String()})
	if b.advertised.IsValid() {
		names = append(names, b.advertised.String())
	}
	b.Bundle, err = certs.Ensure(certDir, names)
	return b, err
}

func loadCertificate(settings config.Binding) (bundle certs.Bundle, err error) {
	if bundle.Certificate, err = tls.LoadX509KeyPair(settings.CertFile, settings.KeyFile); err != nil {
		return bundle, fmt.Errorf("config_binding.cert_file and key_file: %w", err)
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
