package kubernetes_test

import (
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/kubernetes"
)

func TestServicesAndLabels(t *testing.T) {
	f := newFixture(t)
	c := component("scn")
	c.DNSName = "tca"
	c.Ports = []runtime.Port{
		{Container: 8080, Host: 30100},
		{Container: 9000},
		{Container: 8080, Host: 30101},
		{Container: 8080, Host: 30101, UDP: true},
		{Container: 8080, Host: 30102, IPv6: true},
	}
	addresses := f.run(c)

	services, err := f.Core.Services(f.namespace).List(f.ctx, metav1.ListOptions{})
	require.NoError(t, err)
	labels := map[string]string{
		"app": "tca", "k8sdeployment": "dep-tca", "cfydeployment": "loop", "cfynode": "app", "cfynodeinstance": "app_1",
		"loopwright/owner": c.Owner.ID, "loopwright/installation": installation, "app.kubernetes.io/managed-by": "loopwright",
	}
	var described []string
	for _, service := range services.Items {
		assert.Equal(t, labels, service.Labels)
		words := []string{service.Name, string(service.Spec.Type), fmt.Sprint(service.Spec.IPFamilies)}
		for _, port := range service.Spec.Ports {
			words = append(words, fmt.Sprintf("%s=%d/%s:%d", port.Name, port.Port, port.Protocol, port.NodePort))
		}
		described = append(described, strings.Join(words, " "))
	}
	require.Equal(t, []string{
		"tca ClusterIP [IPv4] port-t-8080=8080/TCP:0 port-t-9000=9000/TCP:0 port-u-8080=8080/UDP:0",
		"xtca NodePort [IPv4] xport-t-8080=8080/TCP:30101 xport-u-8080=8080/UDP:30101",
		"xtca-ipv6 NodePort [IPv6] xport-t-8080=8080/TCP:30102",
	}, described)
	assert.Equal(t, []string{services.Items[0].Spec.ClusterIP + ":8080"}, addresses)
	assert.Subset(t, f.pods()[0].Labels, labels)
	assert.Equal(t, "scn scn", f.shell("echo $(hostname) $HOSTNAME"))

	f.eventually(func(t *assert.CollectT) {
		dialer := net.Dialer{Timeout: time.Second}
		connection, err := dialer.DialContext(f.ctx, "tcp", f.NodeIP.String()+":30101")
		require.NoError(t, err)
		connection.Close()
	})
}

func TestPodSettings(t *testing.T) {
	f := newFixture(t)
	f.driver = f.newDriver(kubernetes.Options{ImagePullSecrets: []string{"registry"}, ConsulHost: "consul"})
	c := component("app")
	c.Env = map[string]string{"POD_IP": "not the pod's"}
	c.Requests = map[string]string{"cpu": "10m", "memory": " 32Mi\u00a0"}
	c.Limits = map[string]string{"memory": "64Mi"}
	c.Readiness.Interval = 5 * time.Minute
	c.Liveness = &runtime.Probe{Path: "healthz", Interval: 90 * time.Second, Timeout: 1500 * time.Millisecond}
	f.run(c)

	pod := f.pods()[0]
	container := pod.Spec.Containers[0]
	assert.Equal(t, []corev1.LocalObjectReference{{Name: "registry"}}, pod.Spec.ImagePullSecrets)
	assert.Equal(t, corev1.PullIfNotPresent, container.ImagePullPolicy)
	assert.Equal(t, "10m 32Mi", container.Resources.Requests.Cpu().String()+" "+container.Resources.Requests.Memory().String())
	assert.Equal(t, "POD_IP", container.Env[len(container.Env)-1].Name)
	timing := func(p *corev1.Probe) []int32 { return []int32{p.PeriodSeconds, p.TimeoutSeconds, p.FailureThreshold} }
	assert.Equal(t, []int32{1, 5, 1800}, timing(container.StartupProbe))
	assert.Equal(t, []int32{5, 5, 60}, timing(container.ReadinessProbe))
	assert.Equal(t, []int32{90, 2, 3}, timing(container.LivenessProbe))

	assert.Equal(t,
		[]string{pod.Status.PodIP, "consul", "http://config-binding-service:10000/service_component_all/app", "unset", "67108864"},
		strings.Fields(f.shell(`echo $POD_IP $CONSUL_HOST $CBS_CONFIG_URL ${DCAE_CA_CERTPATH-unset}; cat /sys/fs/cgroup/memory/memory.limit_in_bytes`)))
}

func TestCACertificateIsMounted(t *testing.T) {
	f := newFixture(t)
	ca := testCA(t)
	f.driver = f.newDriver(kubernetes.Options{CACertificate: ca})
	c := component("app")
	c.CertDirectory = "/opt/app/certs/"
	f.run(c)

	assert.Equal(t,
		"https://config-binding-service:10443/service_component_all/app /opt/app/certs/cacert.pem\n"+strings.TrimSpace(string(ca)),
		f.shell(`echo $CBS_CONFIG_URL $DCAE_CA_CERTPATH; cat $DCAE_CA_CERTPATH`))
}

func TestLivenessSparesASlowStarter(t *testing.T) {
	f := newFixture(t)
	c := component("app")
	// The program is "up" at the sixth check, twice what liveness tolerates. The
	// script also proves that $(...) and $$ reach the shell as written.
	c.Liveness = &runtime.Probe{
		Command:  []string{"sh", "-c", `echo >>/tmp/checks; [ $(wc -l </tmp/checks) -ge 6 ] && [ $$ -gt 0 ] && [ '$(HOSTNAME)' != app ]`},
		Interval: time.Second, Timeout: 10 * time.Second,
	}
	c.Readiness = nil
	f.run(c)
	assert.Zero(t, f.pods()[0].Status.ContainerStatuses[0].RestartCount)
}
