package cluster_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/kubernetes"
	dsl "github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/corpustest"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed"
)

// externalTLSInput is off by default in every blueprint that has it.
const externalTLSInput = "external_cert_use_external_tls"

// A dry run clashes with node ports that are really in use, so this test is not parallel.
func TestAPIServerAcceptsEveryRealBlueprint(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(corpustest.Blueprints(t), "*.yaml"))
	require.NoError(t, err)
	files = slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, ".inputs.yaml") })
	require.Len(t, files, 119)
	d := newDryRun(t)

	var planned, accepted, certificates int
	refused := map[string]string{}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".yaml")
		source := corpusBlueprint(t, name+".yaml")
		b, _, err := dsl.Parse(name, []byte(source))
		if err != nil {
			continue // Package blueprint pins these.
		}
		planned++
		t.Run(name, func(t *testing.T) {
			inputs := corpusInputs(t, name, b)
			for _, c := range containerized(t, b, inputs) {
				accepted++
				if why := d.submit(t, c); why != "" {
					refused[name] += why
				}
			}
			if !strings.Contains(source, externalTLSInput+":") {
				return
			}
			inputs[externalTLSInput] = true
			for _, c := range containerized(t, b, inputs) {
				certificates++
				assert.Regexp(t, "^plain: use_external_tls needs [^;]*;$", d.submit(t, c))
			}
		})
	}
	assert.Equal(t, []int{112, 94, 5}, []int{planned, accepted, certificates})

	want := map[string]string{
		"onap-k8s-config-binding-service-rendered": "^cert_manager: .* is reserved .*cert_service: .* is reserved .*plain: .* is reserved",
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(want)), slices.Collect(maps.Keys(refused)), "%q", refused)
	for name, why := range want {
		assert.Regexp(t, why, refused[name])
	}
}

// corpusInputs are those that Cloudify's parser was given, or else placeholders.
func corpusInputs(t *testing.T, name string, b *dsl.Blueprint) map[string]any {
	expected := struct{ Inputs map[string]any }{map[string]any{}}
	source, err := os.ReadFile(filepath.Join(corpustest.Blueprints(t), "expected", name+".json"))
	if errors.Is(err, fs.ErrNotExist) {
		_, _, err := b.Plan(nil)
		missing, _ := errors.AsType[dsl.Problems](err)
		for _, problem := range missing {
			expected.Inputs[strings.Split(problem.Message, `"`)[1]] = "x"
		}
		return expected.Inputs
	}
	require.NoError(t, err)
	decoder := json.NewDecoder(bytes.NewReader(source))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&expected))
	return expected.Inputs
}

// containerized returns the components that are meant for Kubernetes, with placeholders for run-time values.
func containerized(t *testing.T, b *dsl.Blueprint, inputs map[string]any) (all []runtime.Component) {
	p, _, err := b.Plan(inputs)
	require.NoError(t, err)
	lookup := plan.Lookup{
		Attribute: func(string, []any) (any, error) { return "attribute", nil },
		Secret:    func(string) (string, error) { return "secret", nil },
	}
	for _, node := range p.Nodes {
		if !node.Is(nodes.ComponentType) && !node.Is(nodes.ApplicationType) {
			continue
		}
		resolve := func(values map[string]any) map[string]any {
			resolved, err := plan.Resolve(values, node.Name, lookup)
			require.NoError(t, err)
			return resolved.(map[string]any)
		}
		node.Properties = resolve(node.Properties)
		for operation, values := range node.OperationInputs {
			node.OperationInputs[operation] = resolve(values)
		}
		id := strings.Repeat("0a", 16)
		c, findings := nodes.DecodeComponent(node, runtime.Owner{ID: id, Installation: id, Deployment: "CLAMP_loop", Node: node.Name, Instance: node.Name + "_1"})
		assert.Empty(t, findings.Problems)
		all = append(all, c.Component)
	}
	return all
}

type dryRun struct {
	client    dynamic.Interface
	namespace string
	sites     map[string]runtime.Runtime
}

func newDryRun(t *testing.T) dryRun {
	cluster := testbed.Kubernetes(t)
	definition := filepath.Join(harness.Root(), "drivers/runtime/kubernetes/testdata/certificates.yaml")
	cluster.Kubectl(t, "apply", "--filename", definition)
	cluster.Kubectl(t, "wait", "--for=condition=Established", "--filename", definition)
	config := rest.CopyConfig(cluster.Config)
	config.QPS, config.WarningHandlerWithContext = -1, rest.NoWarnings{}
	client, err := dynamic.NewForConfig(config)
	require.NoError(t, err)

	d := dryRun{client: client, namespace: cluster.Namespace(t), sites: map[string]runtime.Runtime{}}
	common := kubernetes.AddOns{LogSidecar: &kubernetes.LogSidecar{Image: addOnImage}, TLSInit: &kubernetes.TLSInit{Image: addOnImage}, PostProcessorImage: addOnImage}
	withService, withManager := common, common
	withService.CertService, withManager.CertManager = &kubernetes.CertService{Image: addOnImage}, &kubernetes.CertManager{}
	ca, err := os.ReadFile(config.CAFile)
	require.NoError(t, err)
	for name, options := range map[string]kubernetes.Options{
		"plain":        {},
		"cert_service": {AddOns: withService, CACertificate: ca, ImagePullSecrets: []string{"registry"}},
		"cert_manager": {AddOns: withManager, CACertificate: ca},
	} {
		// A dry run does not check the range of node ports.
		options.Namespace, options.NodePorts = d.namespace, kubernetes.PortRange{First: 30000, Last: 32767}
		d.sites[name], err = kubernetes.NewOffline(options)
		require.NoError(t, err)
	}
	return d
}

// submit requires that the API server accepts the component's objects for each site, and returns what Check has against it.
func (d dryRun) submit(t *testing.T, c runtime.Component) (objections string) {
	for _, name := range slices.Sorted(maps.Keys(d.sites)) {
		site := d.sites[name]
		for _, problem := range site.Check(c) {
			objections += fmt.Sprintf("%s: %v;", name, problem)
		}
		for _, manifest := range site.(runtime.Renderer).Render(c) {
			var object unstructured.Unstructured
			require.NoError(t, object.UnmarshalJSON([]byte(harness.JSON(t, manifest))))
			resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
			_, err := d.client.Resource(resource).Namespace(d.namespace).Create(t.Context(), &object,
				metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: metav1.FieldValidationStrict})
			assert.NoError(t, err, "%s site", name)
		}
	}
	return objections
}
