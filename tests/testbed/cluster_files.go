package testbed

import (
	"crypto/rand"
	"net"
	"os"
	"path/filepath"

	"k8s.io/client-go/util/cert"

	"github.com/loopwright/loopwright/tests/testbed/tools"
)

const (
	serviceRange = "10.96.0.0/16"
	pauseImage   = "localhost/pause:1"
)

func writeClusterFiles() error {
	certificate, key, err := cert.GenerateSelfSignedCertKey(nodeIP, []net.IP{net.ParseIP("10.96.0.1")}, nil)
	if err != nil {
		return err
	}
	token := rand.Text()
	for name, content := range map[string]string{
		"tls.crt":    string(certificate),
		"tls.key":    string(key),
		"tokens.csv": token + ",admin,admin,system:masters\n",

		"kubeconfig": `
apiVersion: v1
kind: Config
current-context: testbed
contexts: [{name: testbed, context: {cluster: testbed, user: admin}}]
clusters: [{name: testbed, cluster: {server: "https://` + nodeIP + `:6443", certificate-authority: ` + stateDir + `/tls.crt}}]
users: [{name: admin, user: {token: "` + token + `"}}]
`,

		"containerd.toml": `
version = 2
root = "` + stateDir + `/containerd"
disabled_plugins = ["io.containerd.internal.v1.opt"] # It would write to /opt.
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "` + pauseImage + `"
  restrict_oom_score_adj = true # Root may lack CAP_SYS_RESOURCE.
  disable_apparmor = true
  disable_hugetlb_controller = true
  cni = { bin_dir = '` + filepath.Join(tools.Dir(), "cni") + `', conf_dir = "` + stateDir + `" }
`,

		"pods.conflist": `{"cniVersion": "1.0.0", "name": "pods", "plugins": [{
  "type": "bridge", "bridge": "cni0", "isGateway": true, "hairpinMode": true,
  "ipam": {"type": "host-local", "subnet": "10.244.0.0/16", "routes": [{"dst": "0.0.0.0/0"}]}
}]}`,

		"kubelet.yaml": `
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
cgroupDriver: cgroupfs
failCgroupV1: false
failSwapOn: false
volumePluginDir: ` + stateDir + `/flex
clusterDNS: [` + nodeIP + `]
clusterDomain: cluster.local
resolvConf: ""
registryPullQPS: 0
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 100Mi}
# Nothing outside the box can reach the kubelet.
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
`,

		"Corefile": `
.:53 {
  bind ` + nodeIP + `
  errors
  kubernetes cluster.local {
    kubeconfig kubeconfig testbed
    noendpoints
  }
}
`,
	} {
		if err := os.WriteFile(filepath.Join(stateDir, name), []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}
