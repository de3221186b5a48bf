package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/kubernetes"
	"github.com/loopwright/loopwright/internal/config"
)

// dcaeDefaultLocation is what DCAE's blueprints call the cluster that the controller is in.
const dcaeDefaultLocation = "central"

func (s *site) addClusters() error {
	settings := s.settings.Kubernetes
	if settings == nil {
		return nil
	}
	s.Runtimes.Clusters = map[string]runtime.Runtime{}
	err := s.addCluster(settings.Cluster, "", cmp.Or(settings.DefaultLocation, dcaeDefaultLocation))
	for location, cluster := range settings.Locations {
		cluster.Kubeconfig = cmp.Or(cluster.Kubeconfig, settings.Kubeconfig)
		if failure := s.addCluster(cluster, location); failure != nil {
			err = errors.Join(err, fmt.Errorf("kubernetes.locations.%s: %w", location, failure))
		}
	}
	return err
}

func (s *site) addCluster(settings config.Cluster, locations ...string) error {
	_, ca := s.cbs.forComponents()
	cluster, err := kubernetes.New(kubernetes.Options{
		Kubeconfig: settings.Kubeconfig, Context: settings.Context, Namespace: settings.Namespace,
		ImagePullSecrets: settings.ImagePullSecrets, ConsulHost: s.consulHost(), CACertificate: ca,
	})
	s.clusters = append(s.clusters, cluster)
	for _, location := range locations {
		s.Runtimes.Clusters[location] = cluster
	}
	return err
}
