package main

import (
	"crypto/ed25519"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"os"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/preview"
)

// offlineSite has the runtimes and services of a configuration file, or one
// plain cluster if there is none. It calls nothing and writes nothing.
func offlineSite(configFile string) (_ preview.Site, err error) {
	s, assumed := &site{settings: config.Default()}, configFile == ""
	if !assumed {
		if s.settings, err = config.Load(configFile); err != nil {
			return preview.Site{}, err
		}
	}
	s.Runtimes.HostPaths, s.Clouds.Settings = s.settings.Volumes.AllowedHostPaths, s.settings.Clouds
	s.SampleInterval = s.settings.Machines.WatchInterval
	if s.cbs.componentsUseTLS = s.settings.ConfigBinding.ComponentsUseTLS; s.cbs.componentsUseTLS {
		if s.cbs.CAPEM, err = offlineCA(s.settings.ConfigBinding); err != nil {
			return preview.Site{}, err
		}
	}
	if assumed || s.settings.Kubernetes != nil {
		err = s.addOfflineClusters()
	}
	err = errors.Join(err, s.addProcesses(""), s.addDocker(), s.addDMaaP(), s.addPostgres(), s.addAllotments())
	return preview.Site{Planner: activities.NewPlanner(preview.Incarnation, s.Site), Assumed: assumed, Offline: true, Secrecy: s.settings.Secrets}, err
}

// offlineCA is what components would be given to trust config binding. The CA
// that a server makes for itself is in its data directory, so a long-expired one stands in.
func offlineCA(settings config.Binding) ([]byte, error) {
	if settings.CAFile != "" {
		ca, err := os.ReadFile(settings.CAFile)
		if err != nil {
			return nil, fmt.Errorf("config_binding.ca_file: %w", err)
		}
		return ca, nil
	}
	if settings.CertFile != "" {
		return nil, nil
	}
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)) // fixed, so that plans are stable
	template := &x509.Certificate{SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "stand-in for the CA of config binding"}}
	certificate, err := x509.CreateCertificate(nil, template, template, key.Public(), key)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), err
}
