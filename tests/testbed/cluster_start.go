package testbed

import (
	"context"
	"errors"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	appsclient "k8s.io/client-go/kubernetes/typed/apps/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

var clusterPrograms = []string{
	"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet", "kube-proxy", "kubectl",
	"coredns", "containerd", "containerd-shim-runc-v2", "ctr", "runc", "iptables", "busybox",
}

// startCluster returns the Cluster even with an error, for its logs.
func startCluster() (*Cluster, error) {
	c := &Cluster{Kubeconfig: filepath.Join(stateDir, "kubeconfig"), NodeIP: netip.MustParseAddr(nodeIP)}
	for _, step := range []func() error{writeClusterFiles, c.connect, c.startControlPlane, c.startNode} {
		if err := step(); err != nil {
			return c, err
		}
	}
	return c, nil
}

func (c *Cluster) connect() (err error) {
	if c.Config, err = clientcmd.BuildConfigFromFlags("", c.Kubeconfig); err != nil {
		return err
	}
	c.Config.QPS = -1
	c.Config.WarningHandlerWithContext = rest.NoWarnings{}
	if c.Core, err = coreclient.NewForConfig(c.Config); err != nil {
		return err
	}
	c.Apps, err = appsclient.NewForConfig(c.Config)
	return err
}

// Servers run in stateDir, so they name their files without a path.
func (c *Cluster) startControlPlane() error {
	// etcd stays off 127.0.0.1, whose ports belong to the tests.
	const etcd = "http://127.0.99.1:2379"
	c.apiServer = &server{program: "kube-apiserver", args: []string{
		"--etcd-servers=" + etcd, "--advertise-address=" + nodeIP, "--secure-port=6443",
		"--tls-cert-file=tls.crt", "--tls-private-key-file=tls.key", "--token-auth-file=tokens.csv", "--authorization-mode=RBAC",
		"--service-cluster-ip-range=" + serviceRange + ",fd00:96::/112", "--kubelet-preferred-address-types=InternalIP",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=tls.key", "--service-account-signing-key-file=tls.key",
		"--disable-admission-plugins=TaintNodesByCondition",
	}}
	err := c.start(
		&server{program: "etcd", args: []string{
			"--data-dir=etcd", "--listen-client-urls=" + etcd, "--advertise-client-urls=" + etcd, "--listen-peer-urls=http://127.0.99.1:2380",
		}},
		c.apiServer,
		&server{program: "containerd", args: []string{"--config=containerd.toml"}},
	)
	if err != nil {
		return err
	}
	if err := c.await("the API server", c.apiServerReady); err != nil {
		return err
	}
	common := []string{"--kubeconfig=kubeconfig", "--leader-elect=false", "--secure-port=0", "--kube-api-qps=200", "--kube-api-burst=400"}
	return c.start(
		&server{program: "kube-scheduler", args: common},
		&server{program: "kube-controller-manager", args: append([]string{
			"--service-account-private-key-file=tls.key", "--root-ca-file=tls.crt", "--flex-volume-plugin-dir=flex",
			// On a busy machine this controller would declare the node dead.
			"--controllers=*,-node-lifecycle-controller",
		}, common...)},
	)
}

func (c *Cluster) startNode() error {
	err := c.await("containerd", func(context.Context) error {
		_, err := os.Stat("/run/containerd/containerd.sock")
		return err
	})
	if err != nil {
		return err
	}
	if err := importImage(pauseImage, nil, "/bin/sleep", "2147483647"); err != nil {
		return err
	}
	// Without a route, a ClusterIP is unreachable before kube-proxy's rules see the packet.
	if _, err := output(command("ip", "route", "add", serviceRange, "dev", "node0")); err != nil {
		return err
	}
	err = c.start(
		&server{program: "kubelet", args: []string{
			"--config=kubelet.yaml", "--kubeconfig=kubeconfig", "--node-ip=" + nodeIP, "--root-dir=" + filepath.Join(stateDir, "kubelet"),
		}},
		&server{program: "kube-proxy", args: []string{
			"--kubeconfig=kubeconfig", "--proxy-mode=iptables", "--masquerade-all", "--iptables-min-sync-period=200ms", "--oom-score-adj=0",
			// Zero leaves these machine-wide settings alone.
			"--conntrack-max-per-core=0", "--conntrack-tcp-timeout-established=0", "--conntrack-tcp-timeout-close-wait=0",
		}},
		&server{program: "coredns", args: []string{"-conf=Corefile"}},
	)
	if err != nil {
		return err
	}
	return c.await("the node", c.nodeReady)
}

func (c *Cluster) apiServerReady(ctx context.Context) error {
	return c.Core.RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error()
}

func (c *Cluster) nodeReady(ctx context.Context) error {
	node, err := c.Core.Nodes().Get(ctx, "testbed", metav1.GetOptions{})
	if err != nil {
		return err
	}
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionTrue {
			return nil
		}
	}
	return errors.New("it is not ready")
}

func (c *Cluster) kubectl(input string, args ...string) *exec.Cmd {
	cmd := command("kubectl", append([]string{"--kubeconfig", c.Kubeconfig, "--cache-dir", filepath.Join(stateDir, "kubectl")}, args...)...)
	cmd.Stdin = strings.NewReader(input)
	return cmd
}
