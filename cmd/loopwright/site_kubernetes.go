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
	return s.addLocations(*s.settings.Kubernetes)
}

// openCluster insists on the credentials only for a pool that the process works for. Without them, a cluster can still plan.
func (s *site) openCluster(pool string, options kubernetes.Options) (runtime.Runtime, error) {
	if s.worksFor(pool) || s.announcing {
		cluster, err := kubernetes.New(options)
		if err == nil {
			s.clusters = append(s.clusters, cluster)
			return cluster, nil
		} else if s.worksFor(pool) {
			return nil, lacksCredentials(pool, err)
		}
	}
	return kubernetes.NewOffline(options)
}

// addOfflineClusters is addClusters for planning: it reads no kubeconfig, and
// assumes a plain cluster if the configuration gives containers nowhere to run.
func (s *site) addOfflineClusters() error {
	settings := s.settings.Kubernetes
	if settings == nil && s.settings.Docker.RunContainerizedOn != "" {
		return nil
	}
	return s.addLocations(*cmp.Or(settings, &config.Kubernetes{}))
}

func (s *site) addLocations(settings config.Kubernetes) error {
	home, err := s.openCluster(config.RuntimePool, s.clusterOptions(settings.Cluster))
	s.Runtimes.Clusters = map[string]runtime.Runtime{"": home, settings.Home(): home}
	s.Runtimes.ClusterPools = map[string]string{}
	for _, location := range slices.Sorted(maps.Keys(settings.Locations)) {
		pool := s.settings.PoolAt(location)
		cluster, failure := s.openCluster(pool, s.clusterOptions(settings.At(location)))
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("kubernetes.locations.%s: %w", location, failure))
		}
		s.Runtimes.Clusters[location], s.Runtimes.ClusterPools[location] = cluster, pool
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
