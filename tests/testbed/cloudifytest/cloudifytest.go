// Package cloudifytest puts into a cluster what Cloudify's Kubernetes plugin would have installed.
package cloudifytest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	appsclient "k8s.io/client-go/kubernetes/typed/apps/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/loopwright/loopwright/tests/testbed"
)

// Client is the part of client-go's kubernetes.Interface that Install needs.
type Client interface {
	AppsV1() appsclient.AppsV1Interface
	CoreV1() coreclient.CoreV1Interface
}

// ClientOf spares a test the whole clientset, which is slow to compile.
func ClientOf(cluster *testbed.Cluster) Client { return clusterClient{cluster} }

type clusterClient struct{ cluster *testbed.Cluster }

func (c clusterClient) AppsV1() appsclient.AppsV1Interface { return c.cluster.Apps }
func (c clusterClient) CoreV1() coreclient.CoreV1Interface { return c.cluster.Core }

// Component is one node instance of a Cloudify deployment.
type Component struct {
	Namespace, Deployment, Node string
	// Instance defaults to the node's name and "_x7k2pq".
	Instance string
	// Name is the service component name.
	Name, Image string
	Replicas    int
	// Port, unless 0, gets a ClusterIP Service, and HostPort a NodePort Service.
	Port, HostPort int
	Env            map[string]string
	// HealthPath, if set, is that of an HTTP readiness check.
	HealthPath string
}

// Install creates the component's Deployment and Services, and waits until every replica is available.
func Install(t testing.TB, client Client, c Component) {
	t.Helper()
	deployments := client.AppsV1().Deployments(c.Namespace)
	created, err := deployments.Create(t.Context(), c.deployment(), metav1.CreateOptions{})
	require.NoError(t, err)
	for _, service := range c.services() {
		_, err := client.CoreV1().Services(c.Namespace).Create(t.Context(), service, metav1.CreateOptions{})
		require.NoError(t, err)
	}
	require.EventuallyWithT(t, func(collect *assert.CollectT) {
		now, err := deployments.Get(t.Context(), created.Name, metav1.GetOptions{})
		require.NoError(collect, err)
		assert.EqualValues(collect, c.Replicas, now.Status.AvailableReplicas)
	}, 2*time.Minute, 100*time.Millisecond)
}

// cut shortens a name as the plugin does, with nothing to keep it unique.
func cut(name string) string { return name[:min(len(name), 63)] }

func (c Component) labels() map[string]string {
	return map[string]string{
		"app":             c.Name,
		"k8sdeployment":   cut("dep-" + c.Name),
		"cfydeployment":   c.Deployment,
		"cfynode":         cut(c.Node),
		"cfynodeinstance": cut(cmp.Or(c.Instance, c.Node+"_x7k2pq")),
	}
}

func (c Component) deployment() *appsv1.Deployment {
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: cut("dep-" + c.Name), Labels: c.labels()},
		Spec: appsv1.DeploymentSpec{
			Replicas: new(int32(c.Replicas)),
			Selector: &metav1.LabelSelector{MatchLabels: c.labels()},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: c.labels()},
				Spec:       corev1.PodSpec{Hostname: c.Name, Containers: []corev1.Container{c.container()}},
			},
		},
	}
}

func (c Component) container() corev1.Container {
	container := corev1.Container{Name: c.Name, Image: c.Image, ImagePullPolicy: corev1.PullIfNotPresent}
	env := map[string]string{
		"CONSUL_HOST":            "consul-server.onap",
		"CONFIG_BINDING_SERVICE": "config-binding-service",
		"DCAE_CA_CERTPATH":       "/opt/dcae/cacert/cacert.pem",
		"CBS_CONFIG_URL":         "https://config-binding-service:10443/service_component_all/" + c.Name,
	}
	maps.Copy(env, c.Env)
	for _, name := range slices.Sorted(maps.Keys(env)) {
		container.Env = append(container.Env, corev1.EnvVar{Name: name, Value: env[name]})
	}
	container.Env = append(container.Env, corev1.EnvVar{
		Name: "POD_IP", ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "status.podIP"}},
	})
	if c.Port != 0 {
		container.Ports = []corev1.ContainerPort{{ContainerPort: int32(c.Port), Protocol: corev1.ProtocolTCP}}
	}
	if c.HealthPath != "" {
		// The plugin would wait 5 s, and fail a pod at the first slow answer. Tests can afford neither.
		container.ReadinessProbe = &corev1.Probe{
			ProbeHandler:  corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: c.HealthPath, Port: intstr.FromInt(c.Port)}},
			PeriodSeconds: 1, TimeoutSeconds: 10,
		}
	}
	return container
}

func (c Component) services() (services []*corev1.Service) {
	add := func(name, portPrefix string, kind corev1.ServiceType, nodePort int) {
		services = append(services, &corev1.Service{
			ObjectMeta: metav1.ObjectMeta{Name: cut(name), Labels: c.labels()},
			Spec: corev1.ServiceSpec{
				Type:     kind,
				Selector: map[string]string{"app": c.Name},
				Ports:    []corev1.ServicePort{{Name: fmt.Sprintf("%s-t-%d", portPrefix, c.Port), Port: int32(c.Port), NodePort: int32(nodePort)}},
			},
		})
	}
	if c.Port != 0 {
		add(c.Name, "port", corev1.ServiceTypeClusterIP, 0)
	}
	if c.HostPort != 0 {
		add("x"+c.Name, "xport", corev1.ServiceTypeNodePort, c.HostPort)
	}
	return services
}
