package bench_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed"
	"github.com/loopwright/loopwright/tests/testbed/tools"
)

const firstNodePort = 31100

// contest has three ways to put the same objects on a real cluster.
type contest struct {
	*harness.Server
	b                        *testing.B
	cluster                  *testbed.Cluster
	namespace, typeID, model string
	// made numbers the copies, so that no two share a name or a port.
	made int
}

func newContest(b *testing.B) *contest {
	c := &contest{b: b, cluster: testbed.Kubernetes(b)}
	c.namespace = c.cluster.Namespace(b)
	c.cluster.LoadImage(b, "localhost/probeapp:1", "./tests/testbed/probeapp")
	c.Server = harness.Serve(b, programs.Path(b, "./cmd/loopwright"), harness.Options{
		CBSHost: c.cluster.NodeIP.String(), Config: fmt.Sprintf("kubernetes: {kubeconfig: %q, namespace: %s}\ndrift: {interval: 0s}", c.cluster.Kubeconfig, c.namespace),
	})
	blueprint, err := os.ReadFile("testdata/tca.yaml")
	require.NoError(b, err)
	c.PutPolicy(policyID, harness.PolicyConfig(b))
	c.typeID = c.RegisterType(string(blueprint))
	c.Succeeds(c.Install("original", c.typeID, harness.Inputs{"name": "original", "node_port": strconv.Itoa(firstNodePort)}))
	c.model = c.manifestOf("cfydeployment=original")
	c.Succeeds(c.Uninstall("original"))
	return c
}

// manifestOf returns objects without what the cluster has added to them.
func (c *contest) manifestOf(selector string) string {
	options, documents := metav1.ListOptions{LabelSelector: selector}, []string{}
	add := func(apiVersion, kind string, meta metav1.ObjectMeta, spec any) {
		documents = append(documents, harness.JSON(c.b, map[string]any{
			"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{"name": meta.Name, "labels": meta.Labels}, "spec": spec,
		}))
	}
	services, err := c.cluster.Core.Services(c.namespace).List(c.b.Context(), options)
	require.NoError(c.b, err)
	for _, s := range services.Items {
		add("v1", "Service", s.ObjectMeta, corev1.ServiceSpec{Type: s.Spec.Type, Selector: s.Spec.Selector, Ports: s.Spec.Ports})
	}
	deployments, err := c.cluster.Apps.Deployments(c.namespace).List(c.b.Context(), options)
	require.NoError(c.b, err)
	add("apps/v1", "Deployment", deployments.Items[0].ObjectMeta, deployments.Items[0].Spec)
	return "---\n" + strings.Join(documents, "\n---\n")
}

// entry is one copy to install: as a deployment, as the chart in a folder, or from the chart's one template.
type entry struct{ name, port, chart, manifest string }

func (c *contest) next() entry {
	c.made++
	e := entry{name: fmt.Sprint("tca-", c.made), port: strconv.Itoa(firstNodePort + c.made), chart: c.b.TempDir()}
	e.manifest = filepath.Join(e.chart, "templates", "all.yaml")
	objects := strings.NewReplacer("original", e.name, ":"+strconv.Itoa(firstNodePort), ":"+e.port).Replace(c.model)
	objects = regexp.MustCompile(`"loopwright/owner":"\w+"`).ReplaceAllString(objects, `"loopwright/owner":"`+e.name+`"`)
	require.NoError(c.b, os.Mkdir(filepath.Dir(e.manifest), 0o700))
	require.NoError(c.b, os.WriteFile(e.manifest, []byte(objects), 0o600))
	require.NoError(c.b, os.WriteFile(filepath.Join(e.chart, "Chart.yaml"), []byte("apiVersion: v2\nname: tca\nversion: 1.0.0\n"), 0o600))
	return e
}

func (c *contest) run(program string, args ...string) error {
	ctx, cancel := context.WithTimeout(c.b.Context(), harness.Patience)
	defer cancel()
	output, err := exec.CommandContext(ctx, tools.Find(c.b, program), append(args, "--kubeconfig", c.cluster.Kubeconfig, "--namespace", c.namespace)...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s %v: %w: %s", program, args, err, output)
	}
	return nil
}

// timed returns how long some copies take that are installed at once. It then clears the cluster, whoever made them.
func (c *contest) timed(atOnce int, install func(entry) error) func() float64 {
	return func() float64 {
		entries := make([]entry, atOnce)
		for i := range entries {
			entries[i] = c.next()
		}
		defer func() {
			require.NoError(c.b, c.run("kubectl", "delete", "deployments,services", "--selector=cfydeployment", "--wait=false"))
			harness.Until(c.b, "the pods are gone", func() bool {
				pods, err := c.cluster.Core.Pods(c.namespace).List(c.b.Context(), metav1.ListOptions{Limit: 1})
				return err == nil && len(pods.Items) == 0
			})
		}()
		return took(func() { rate(c.b, atOnce, atOnce, func(i int) error { return install(entries[i]) }) })
	}
}

func BenchmarkKubernetes(b *testing.B) {
	c, api := newContest(b), newCaller(b)
	put := func(e entry) error {
		order := harness.Order(b, c.typeID, harness.Inputs{"name": e.name, "node_port": e.port})
		return api.operate(http.MethodPut, c.URL("/dcae-deployments/"+e.name), order, 100*time.Millisecond)
	}
	helm := func(e entry) error { return c.run("helm", "install", e.name, e.chart, "--wait") }
	kubectl := func(e entry) error {
		if err := c.run("kubectl", "apply", "--filename", e.manifest); err != nil {
			return err
		}
		return c.run("kubectl", "rollout", "status", "deployment/dep-"+e.name)
	}
	for _, atOnce := range []int{1, 20} {
		b.Run(strconv.Itoa(atOnce), func(b *testing.B) {
			compare(b, milliseconds, side{name: fmt.Sprintf("PUT to `succeeded` on Kubernetes, %d at once", atOnce), measure: c.timed(atOnce, put)},
				side{"`helm install --wait`", c.timed(atOnce, helm), 1}, side{"`kubectl apply`, `rollout status`", c.timed(atOnce, kubectl), 1.1})
		})
	}
}
