// Package kubernetes runs components as Deployments and Services in one
// namespace. It keeps nothing in memory: labels say who owns an object.
package kubernetes

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/dynamic"
	appsclient "k8s.io/client-go/kubernetes/typed/apps/v1"
	autoscalingclient "k8s.io/client-go/kubernetes/typed/autoscaling/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	discoveryclient "k8s.io/client-go/kubernetes/typed/discovery/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/text"
)

const (
	// callTimeout bounds every request but a watch.
	callTimeout = 30 * time.Second

	ownNamespaceFile = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"
)

// client-go writes to stderr through a process-wide logger, which is safe to
// replace only before its first use. What matters comes back as an error.
func init() { klog.SetLogger(klog.Logger{}) }

// Options say which cluster to use and what every component there is given.
type Options struct {
	// Kubeconfig is a file; "" means the service account of the pod we run in.
	Kubeconfig string
	// Context defaults to the file's current context.
	Context string
	// Namespace defaults to that of the context or service account. It must exist.
	Namespace        string
	ImagePullSecrets []string
	// ConsulHost is where pods reach Consul; "" if there is none.
	ConsulHost string
	// CACertificate is config binding's CA in PEM. If set, it is mounted into
	// every component, which then uses HTTPS.
	CACertificate []byte
	// NodePorts, if known, lets Check refuse the host ports that the cluster would.
	NodePorts PortRange
	AddOns    AddOns
}

// Runtime is a runtime.Runtime on one namespace of one cluster.
type Runtime struct {
	site
	server       string
	config       *rest.Config
	apps         appsclient.AppsV1Interface
	autoscaling  autoscalingclient.AutoscalingV1Interface
	core         coreclient.CoreV1Interface
	discovery    discoveryclient.DiscoveryV1Interface
	certificates untypedClient
}

var _ interface {
	runtime.Runtime
	runtime.Namer
	runtime.Adviser
	runtime.Renderer
	runtime.Executor
	runtime.Keeper
	runtime.Adopter
} = (*Runtime)(nil)

// New reads the credentials. It makes no call to the cluster.
func New(options Options) (*Runtime, error) {
	config, namespace, err := options.credentials()
	if err != nil {
		return nil, err
	}
	if options.Namespace == "" {
		options.Namespace = namespace
	}
	site, err := options.site()
	if err != nil {
		return nil, err
	}
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, fmt.Errorf("the cluster's address: %w", err)
	}
	server.User = nil

	// The default of 5 calls a second would make installs queue behind each other.
	config.QPS, config.Burst = 200, 400
	config.UserAgent = manager
	config.WarningHandlerWithContext = rest.NoWarnings{}
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("the cluster's credentials: %w", err)
	}
	apps, appsErr := appsclient.NewForConfigAndClient(config, client)
	autoscaling, autoscalingErr := autoscalingclient.NewForConfigAndClient(config, client)
	core, coreErr := coreclient.NewForConfigAndClient(config, client)
	discovery, discoveryErr := discoveryclient.NewForConfigAndClient(config, client)
	untyped, untypedErr := dynamic.NewForConfigAndClient(config, client)
	if err := errors.Join(appsErr, autoscalingErr, coreErr, discoveryErr, untypedErr); err != nil {
		return nil, err
	}
	return &Runtime{
		site:   site,
		server: strings.TrimSuffix(server.String(), "/"),
		config: config,
		apps:   apps, autoscaling: autoscaling, core: core, discovery: discovery,
		certificates: untypedClient{untyped.Resource(certificateResource()).Namespace(site.namespace)},
	}, nil
}

// Target is the API server's URL and the namespace.
func (r *Runtime) Target() string {
	return "kubernetes:" + r.server + "/namespaces/" + r.namespace
}

// credentials never falls back on ~/.kube/config or $KUBECONFIG: whichever
// cluster an operator looked at last must not receive deployments.
func (o Options) credentials() (config *rest.Config, namespace string, err error) {
	if o.Kubeconfig == "" {
		return o.serviceAccount()
	}
	file, err := (&clientcmd.ClientConfigLoadingRules{ExplicitPath: o.Kubeconfig}).Load()
	if err != nil {
		return nil, "", fmt.Errorf("kubeconfig: %w", err)
	}
	chosen := clientcmd.NewNonInteractiveClientConfig(*file, o.Context, &clientcmd.ConfigOverrides{}, nil)
	if config, err = chosen.ClientConfig(); err == nil {
		namespace, _, err = chosen.Namespace()
	}
	switch {
	case clientcmd.IsEmptyConfig(err):
		return nil, "", fmt.Errorf("kubeconfig %s selects no cluster; name one of its contexts", o.Kubeconfig)
	case err != nil:
		return nil, "", fmt.Errorf("kubeconfig %s: %w", o.Kubeconfig, err)
	}
	return config, namespace, nil
}

func (o Options) serviceAccount() (*rest.Config, string, error) {
	if o.Context != "" {
		return nil, "", fmt.Errorf("context %q needs a kubeconfig file; name one", o.Context)
	}
	config, err := rest.InClusterConfig()
	if err != nil {
		return nil, "", fmt.Errorf("no in-cluster service account; outside a pod, name a kubeconfig file: %w", err)
	}
	namespace, err := os.ReadFile(ownNamespaceFile)
	if err != nil && o.Namespace == "" {
		return nil, "", fmt.Errorf("the pod's own namespace is unknown; name one: %w", err)
	}
	return config, string(bytes.TrimSpace(namespace)), nil
}

func (o Options) site() (site, error) {
	o.CACertificate = text.TrimBOM(o.CACertificate)
	return site{
		namespace: o.Namespace, pullSecrets: o.ImagePullSecrets, nodePorts: o.NodePorts,
		consulHost: o.ConsulHost, caPEM: string(o.CACertificate), addOns: o.AddOns.withDefaults(),
	}, o.validate()
}

func (o Options) validate() error {
	var problems []error
	if len(validation.IsDNS1123Label(o.Namespace)) > 0 {
		problems = append(problems, fmt.Errorf("namespace %q is not valid; use up to 63 lower-case letters, digits and hyphens", o.Namespace))
	}
	for _, secret := range o.ImagePullSecrets {
		if len(validation.IsDNS1123Subdomain(secret)) > 0 {
			problems = append(problems, fmt.Errorf("image pull secret %q is not the name of a Secret", secret))
		}
	}
	if len(o.CACertificate) > 0 && !onlyCertificates(o.CACertificate) {
		problems = append(problems, errors.New("the CA certificate must be PEM with certificates only, since every component can read it"))
	}
	return errors.Join(problems...)
}

func onlyCertificates(data []byte) bool {
	found := false
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		if _, err := x509.ParseCertificate(block.Bytes); err != nil {
			return false
		}
		found = true
	}
	return found
}
