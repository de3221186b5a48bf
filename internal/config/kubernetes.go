package config

// Kubernetes is the default cluster, and any others by location id.
type Kubernetes struct {
	Cluster `yaml:",inline"`
	// DefaultLocation is the location id under which blueprints also reach the default cluster.
	DefaultLocation string             `yaml:"default_location"`
	Locations       map[string]Cluster `yaml:"locations"`
}

// Cluster is one namespace of one cluster.
type Cluster struct {
	Kubeconfig       string   `yaml:"kubeconfig"`
	Context          string   `yaml:"context"`
	Namespace        string   `yaml:"namespace"`
	ImagePullSecrets []string `yaml:"image_pull_secrets"`
}

func (p *problems) checkKubernetes(*Kubernetes) {}
