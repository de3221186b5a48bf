// Package cloudifytest puts into a cluster what Cloudify's Kubernetes plugin, at version 3.9.0, would have installed.
package cloudifytest

import (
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

	"github.com/loopwright/loopwright/tests/testbed"
)

// Component is one node instance of a Cloudify deployment.
type Component struct {
	Namespace, Deployment, Node string
	// Name is the service component name.
	Name, Image string
	Replicas    int
	// Port, unless 0, gets a ClusterIP Service, and HostPort a NodePort Service.
	Port, HostPort int
	Env            map[string]string
	// HealthPath, if set, is that of an HTTP readiness check.
	HealthPath string
	// AddOnImage runs as the init container that every pod has, and as the sidecar.
	AddOnImage string
	// LogDirectory, if set, gives the pod a sidecar, which needs the ConfigMap filebeat-conf.
	LogDirectory string
}

// Install creates the component's Deployment and Services, and waits until every replica is available.
func Install(t testing.TB, cluster *testbed.Cluster, c Component) {
	t.Helper()
	deployments := cluster.Apps.Deployments(c.Namespace)
	created, err := deployments.Create(t.Context(), c.deployment(), metav1.CreateOptions{})
	require.NoError(t, err)
	for _, service := range c.services() {
		_, err := cluster.Core.Services(c.Namespace).Create(t.Context(), service, metav1.CreateOptions{})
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
		"cfynodeinstance": cut(c.Node + "_x7k2pq"),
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
				Spec:       c.pod(),
			},
		},
	}
}

func (c Component) pod() corev1.PodSpec {
	scratch := corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
	pod := corev1.PodSpec{
		Hostname: c.Name,
		InitContainers: []corev1.Container{
			container("init-tls", c.AddOnImage, map[string]string{"TLS_SERVER": "false"}, corev1.VolumeMount{Name: "tls-info", MountPath: "/opt/app/osaaf"}),
		},
		Containers: []corev1.Container{c.ownContainer()},
		Volumes:    []corev1.Volume{{Name: "tls-info", VolumeSource: scratch}},
	}
	if c.LogDirectory == "" {
		return pod
	}
	own := &pod.Containers[0]
	own.VolumeMounts = append(own.VolumeMounts, corev1.VolumeMount{Name: "component-log", MountPath: c.LogDirectory})
	pod.Containers = append(pod.Containers, container("filebeat", c.AddOnImage, nil,
		corev1.VolumeMount{Name: "component-log", MountPath: "/var/log/onap/" + c.Name},
		corev1.VolumeMount{Name: "filebeat-data", MountPath: "/usr/share/filebeat/data"},
		corev1.VolumeMount{Name: "filebeat-conf", MountPath: "/usr/share/filebeat/filebeat.yml", SubPath: "filebeat.yml"}))
	settings := corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: "filebeat-conf"}}}
	pod.Volumes = append(pod.Volumes, corev1.Volume{Name: "component-log", VolumeSource: scratch},
		corev1.Volume{Name: "filebeat-data", VolumeSource: scratch}, corev1.Volume{Name: "filebeat-conf", VolumeSource: settings})
	return pod
}

func container(name, image string, env map[string]string, mounts ...corev1.VolumeMount) corev1.Container {
	made := corev1.Container{Name: name, Image: image, ImagePullPolicy: corev1.PullIfNotPresent, VolumeMounts: mounts}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		made.Env = append(made.Env, corev1.EnvVar{Name: name, Value: env[name]})
	}
	made.Env = append(made.Env, corev1.EnvVar{
		Name: "POD_IP", ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "status.podIP"}},
	})
	return made
}

func (c Component) ownContainer() corev1.Container {
	env := map[string]string{
		"CONSUL_HOST":            "consul-server.onap",
		"CONFIG_BINDING_SERVICE": "config-binding-service",
		"DCAE_CA_CERTPATH":       "/opt/dcae/cacert/cacert.pem",
		"CBS_CONFIG_URL":         "https://config-binding-service:10443/service_component_all/" + c.Name,
	}
	maps.Copy(env, c.Env)
	own := container(c.Name, c.Image, env, corev1.VolumeMount{Name: "tls-info", MountPath: "/opt/dcae/cacert"})
	if c.Port != 0 {
		own.Ports = []corev1.ContainerPort{{ContainerPort: int32(c.Port), Protocol: corev1.ProtocolTCP}}
	}
	if c.HealthPath != "" {
		// The plugin would wait 5 s, and fail a pod at the first slow answer. Tests can afford neither.
		own.ReadinessProbe = &corev1.Probe{
			ProbeHandler:  corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: c.HealthPath, Port: intstr.FromInt(c.Port)}},
			PeriodSeconds: 1, TimeoutSeconds: 10,
		}
	}
	return own
}

func (c Component) services() (services []*corev1.Service) {
	add := func(name, portPrefix string, kind corev1.ServiceType, nodePort int) {
		services = append(services, &corev1.Service{
			ObjectMeta: metav1.ObjectMeta{Name: cut(name), Labels: c.labels()},
			Spec: corev1.ServiceSpec{
				Type:       kind,
				IPFamilies: []corev1.IPFamily{corev1.IPv4Protocol},
				Selector:   map[string]string{"app": c.Name},
				Ports:      []corev1.ServicePort{{Name: fmt.Sprintf("%s-t-%d", portPrefix, c.Port), Port: int32(c.Port), NodePort: int32(nodePort)}},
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
