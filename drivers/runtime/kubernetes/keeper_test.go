package kubernetes_test

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/kubernetes"
)

// unschedulable requests keep replicas from costing the node anything.
func unschedulable() map[string]string { return map[string]string{"cpu": "4000"} }

// drift has a line for each finding.
func (f *fixture) drift(c runtime.Component) (lines []string) {
	f.t.Helper()
	findings, err := f.driver.Inspect(f.ctx, c)
	require.NoError(f.t, err)
	for _, found := range findings {
		lines = append(lines, fmt.Sprintf("%s %s: %s", strings.Replace(found.Object, f.namespace+"/", "", 1), found.Problem, found.Detail))
	}
	return lines
}

func (f *fixture) apply(c runtime.Component) {
	f.t.Helper()
	require.NoError(f.t, f.driver.Apply(f.ctx, c))
	assert.Empty(f.t, f.drift(c))
}

func (f *fixture) owned() []runtime.Owned {
	f.t.Helper()
	owned, err := f.driver.Owned(f.ctx, installation)
	require.NoError(f.t, err)
	return owned
}

func (f *fixture) deployment(name string) *appsv1.Deployment {
	f.t.Helper()
	deployment, err := f.Apps.Deployments(f.namespace).Get(f.ctx, name, metav1.GetOptions{})
	require.NoError(f.t, err)
	return deployment
}

// edit is kubectl patch, without the cost of a process. The object is named like services/app.
func (f *fixture) edit(object, patch string) {
	f.t.Helper()
	resource, name, _ := strings.Cut(object, "/")
	client := f.Core.RESTClient()
	if resource == "deployments" {
		client = f.Apps.RESTClient()
	}
	require.NoError(f.t, client.Patch(types.StrategicMergePatchType).Namespace(f.namespace).Resource(resource).Name(name).Body([]byte(patch)).Do(f.ctx).Error())
}

func inPod(spec string) string { return `{"spec": {"template": {"spec": ` + spec + `}}}` }

func TestEditsAreNamedAndCorrected(t *testing.T) {
	f := newFixture(t)
	f.driver = f.newDriver(kubernetes.Options{CACertificate: testCA(t)})
	c := podless("app")
	c.Env, c.SecretEnv = map[string]string{"MODE": "quiet", "PASSWORD": "hunter2"}, []string{"PASSWORD"}
	f.start(c)

	for _, edit := range []struct{ object, patch, finding string }{
		{"deployments/dep-app", inPod(`{"containers": [{"name": "app", "image": "other:2"}]}`), "Deployment dep-app edited: containers[app].image is other:2, not " + image},
		{"deployments/dep-app", inPod(`{"containers": [{"name": "app", "env": [{"name": "MODE", "value": "s3cret"}]}]}`), "Deployment dep-app edited: containers[app].env[MODE].value differs"},
		{"deployments/dep-app", inPod(`{"containers": [{"name": "app", "readinessProbe": null}]}`), "Deployment dep-app edited: containers[app].readinessProbe was removed"},
		{"deployments/dep-app", inPod(`{"containers": [{"name": "debug", "image": "other:2"}]}`), "Deployment dep-app edited: containers[debug] was added"},
		{"deployments/dep-app", `{"spec": {"paused": true, "replicas": 1}}`, "Deployment dep-app edited: paused was added; replicas is 1, not 0"},
		{"deployments/dep-app", `{"metadata": {"labels": {"cfynode": null}}}`, "Deployment dep-app edited: labels.cfynode was removed"},
		{"services/app", `{"spec": {"selector": {"tier": "none"}}}`, "Service app edited: selector.tier was added"},
		{"services/app", `{"spec": {"type": "NodePort", "ports": [{"port": 8080, "nodePort": 30600}]}}`, "Service app edited: "},
		{"secrets/app-env", `{"stringData": {"PASSWORD": "s3cret"}}`, "Secret app-env edited: data.PASSWORD differs"},
		{"configmaps/app-cacert", `{"data": {"cacert.pem": "none"}}`, "ConfigMap app-cacert edited: data.cacert.pem differs"},
	} {
		f.edit(edit.object, edit.patch)
		found := f.drift(c)
		require.Len(t, found, 1, edit.patch)
		assert.Contains(t, found[0], edit.finding)
		assert.NotContains(t, found[0], "s3cret")
		f.apply(c)
	}

	f.edit("services/app", `{"metadata": {"labels": {"loopwright/installation": null}}}`)
	assert.Equal(t, []string{"Service app missing: the object that has its name was not created by Loopwright"}, f.drift(c))
	assertPermanent(t, f.driver.Apply(f.ctx, c), "Service app", "remove it")
}

func TestWhatOthersAddIsNoDriftAndCostsNoWrite(t *testing.T) {
	f := newFixture(t)
	c := podless("app")
	c.Ports[0].Host, c.Liveness = 30601, &runtime.Probe{Command: []string{"true"}}
	c.Requests, c.Limits = map[string]string{"cpu": "0.5"}, map[string]string{"memory": "1024Mi"}
	c.Volumes = []runtime.Volume{{HostPath: "/srv", MountPath: "/srv"}, {ConfigMap: "settings", MountPath: "/settings"}}
	f.driver = f.newDriver(kubernetes.Options{CACertificate: testCA(t)})
	f.start(c)
	f.edit("deployments/dep-app", `{"metadata": {"labels": {"team": "a"}}, "spec": {"revisionHistoryLimit": 2,
		"template": {"metadata": {"annotations": {"kubectl.kubernetes.io/restartedAt": "2026-01-02T03:04:05Z"}}}}}`)
	f.edit("services/xapp", `{"metadata": {"annotations": {"team": "a"}}, "spec": {"sessionAffinity": "ClientIP"}}`)

	readOnly := f.through(func(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
		assert.Equal(t, http.MethodGet, r.Method, r.URL.Path)
		apiServer.ServeHTTP(w, r)
	})
	findings, err := readOnly.Inspect(f.ctx, c)
	require.NoError(t, err)
	assert.Empty(t, findings)
	require.NoError(t, readOnly.Apply(f.ctx, c))

	c.Image = "other:2"
	f.apply(c)
	deployment := f.deployment("dep-app")
	assert.Equal(t, "a", deployment.Labels["team"])
	assert.EqualValues(t, 2, *deployment.Spec.RevisionHistoryLimit)
}

func TestReplicasAreLeftToAnAutoscaler(t *testing.T) {
	f := newFixture(t)
	c := component("app")
	c.Requests = unschedulable()
	f.start(c)
	autoscale := func(name string) {
		f.Apply(t, f.namespace, fmt.Sprintf(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: %s},
			spec: {maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %[1]s}}}`, name))
	}
	// The cluster has no metrics, so the test scales.
	f.edit("deployments/dep-app", `{"spec": {"replicas": 3}}`)
	autoscale("dep-other")
	assert.Equal(t, []string{"Deployment dep-app edited: replicas is 3, not 1"}, f.drift(c))

	autoscale("dep-app")
	assert.Empty(t, f.drift(c))
	c.Image = "other:2"
	f.apply(c)
	assert.EqualValues(t, 3, *f.deployment("dep-app").Spec.Replicas)

	f.edit("deployments/dep-app", `{"spec": {"replicas": 0}}`)
	assert.Len(t, f.drift(c), 1, "no autoscaler does that, or undoes it")
	f.apply(c)
	assert.EqualValues(t, 1, *f.deployment("dep-app").Spec.Replicas)
}

// injectSidecar has an admission webhook add a container to each Deployment of the namespace.
func (f *fixture) injectSidecar() {
	webhook := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review struct {
			Request struct {
				UID    string
				Object appsv1.Deployment
			}
		}
		assert.NoError(f.t, json.NewDecoder(r.Body).Decode(&review))
		patch := `[]`
		if len(review.Request.Object.Spec.Template.Spec.Containers) == 1 {
			patch = `[{"op": "add", "path": "/spec/template/spec/containers/0", "value": {"name": "proxy", "image": "proxy:1"}}]`
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": {"uid": %q, "allowed": true, "patchType": "JSONPatch", "patch": %q}}`,
			review.Request.UID, base64.StdEncoding.EncodeToString([]byte(patch)))
	}))
	f.t.Cleanup(webhook.Close)
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: webhook.Certificate().Raw})
	f.Apply(f.t, f.namespace, fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: %s}
webhooks:
  - name: inject.example.org
    clientConfig: {url: %q, caBundle: %q}
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
    rules: [{apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}]
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 30
`, f.namespace, webhook.URL, base64.StdEncoding.EncodeToString(ca)))
}

func TestAnInjectedSidecarIsNoDrift(t *testing.T) {
	f := newFixture(t)
	c := podless("app")
	f.start(c)
	f.injectSidecar()
	deployments := f.Apps.Deployments(f.namespace)
	f.eventually(func(t *assert.CollectT) {
		touched, err := deployments.Patch(f.ctx, "dep-app", types.MergePatchType, []byte(`{"metadata": {"labels": {"team": "a"}}}`), metav1.PatchOptions{})
		require.NoError(t, err)
		assert.Len(t, touched.Spec.Template.Spec.Containers, 2)
	})
	before := f.deployment("dep-app").Generation

	// The controller writes the status meanwhile, which must not make a finding either.
	for range 20 {
		require.Empty(t, f.drift(c))
	}
	f.apply(c)
	assert.Equal(t, before, f.deployment("dep-app").Generation)
	c.Image = "other:2"
	assert.Equal(t, []string{"Deployment dep-app edited: containers[app].image is " + image + ", not other:2"}, f.drift(c))
}

func TestApplyDeletesWhatIsNoLongerCalledFor(t *testing.T) {
	f := newFixture(t)
	c := podless("app")
	c.Ports[0].Host, c.Env, c.SecretEnv = 30602, map[string]string{"PASSWORD": "hunter2"}, []string{"PASSWORD"}
	f.start(c)
	objects := func() string {
		return strings.ReplaceAll(strings.Join(f.owned()[0].Objects, ", "), f.namespace+"/", "")
	}
	assert.Equal(t, "Deployment dep-app, Service app, Service xapp, Secret app-env", objects())

	c.Ports[0].IPv6, c.SecretEnv = true, nil
	f.apply(c)
	assert.Equal(t, "Deployment dep-app, Service app, Service xapp-ipv6", objects(), "the node port has moved")

	holder := podless("holder")
	holder.Ports[0].Host = 30603
	f.start(holder)
	c.Ports[0].Host, c.Image = 30603, "other:2"
	assertPermanent(t, f.driver.Apply(f.ctx, c), "choose another host port")
	assert.Equal(t, image, f.deployment("dep-app").Spec.Template.Spec.Containers[0].Image, "no pod is replaced in vain")
}
