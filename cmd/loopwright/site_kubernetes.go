package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/kubernetes"
	"github.com/loopwright/loopwright/internal/config"
)

func (s *site) addClusters() error {
	if s.settings.Kubernetes == nil {
		return nil
	}
	return s.addLocations(*s.settings.Kubernetes, func(options kubernetes.Options) (runtime.Runtime, error) {
		cluster, err := kubernetes.New(options)
		s.clusters = append(s.clusters, cluster)
		return cluster, err
	})
}

// addOfflineClusters is addClusters for planning: it reads no kubeconfig, and
// assumes a plain cluster if the configuration gives containers nowhere to run.
func (s *site) addOfflineClusters() error {
	settings := s.settings.Kubernetes
	if settings == nil && s.settings.Docker.RunContainerizedOn != "" {
		return nil
	}
	return s.addLocations(*cmp.Or(settings, &config.Kubernetes{}), kubernetes.NewOffline)
}

func (s *site) addLocations(settings config.Kubernetes, open func(kubernetes.Options) (runtime.Runtime, error)) error {
	home, err := open(s.clusterOptions(settings.Cluster))
	s.Runtimes.Clusters = map[string]runtime.Runtime{"": home, settings.Home(): home}
	for _, location := range slices.Sorted(maps.Keys(settings.Locations)) {
		cluster, failure := open(s.clusterOptions(settings.At(location)))
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("kubernetes.locations.%s: %w", location, failure))
		}
		s.Runtimes.Clusters[location] = cluster
	}
	return err
}

func (s *site) clusterOptions(settings config.Cluster) kubernetes.Options {
	_, ca := s.cbs.forComponents()
	return kubernetes.Options{
		Kubeconfig: settings.Kubeconfig, Context: settings.Context, Namespace: settings.Namespace,
		ImagePullSecrets: settings.ImagePullSecrets, ConsulHost: s.consulHost(), CACertificate: ca,
		NodePorts: kubernetes.PortRange(*cmp.Or(settings.NodePorts, &config.PortRange{})),
		AddOns:    addOns(*cmp.Or(settings.AddOns, &config.AddOns{})),
	}
}

func addOns(settings config.AddOns) kubernetes.AddOns {
	external := cmp.Or(settings.ExternalCert, &config.ExternalCert{})
	return kubernetes.AddOns{
		LogSidecar:         (*kubernetes.LogSidecar)(settings.LogSidecar),
		TLSInit:            (*kubernetes.TLSInit)(settings.TLSInit),
		CertService:        (*kubernetes.CertService)(external.CertService),
		CertManager:        (*kubernetes.CertManager)(external.CertManager),
		Subject:            kubernetes.Subject(external.Subject),
		PostProcessorImage: external.PostProcessorImage,
	}
}
