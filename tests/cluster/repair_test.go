package cluster_test

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/loopwright/loopwright/internal/wire"
	"github.com/loopwright/loopwright/tests/harness"
)

// These stories are parts of TestDayTwo.

// audit returns the findings whose deployment or object has the word in its name.
func (s *site) audit(request wire.AuditRequest, word string) (found []wire.Finding) {
	s.t.Helper()
	audit := harness.Decode[wire.Audit](s.t, s.post("audits", request), http.StatusAccepted)
	harness.Until(s.t, "the audit is over", func() bool {
		audit = harness.Get[wire.Audit](s.t, audit.StatusURL)
		return audit.Status != "processing"
	})
	require.Equal(s.t, "succeeded", audit.Status, "%+v", audit)
	for _, f := range audit.Findings {
		if strings.Contains(f.DeploymentID+" "+f.Object, word) {
			found = append(found, f)
		}
	}
	return found
}

func driftIsFoundAndHealed(s *site) {
	t, l := s.t, s.installLoop("drift", changingBlueprint, nil)
	services, row := s.cluster.Core.Services(s.namespace), s.URL("/dcae-services/drift")
	registered, before := harness.Get[map[string]any](t, row), l.onlyPod()
	all := func(problem string) []string {
		return []string{"Deployment dep-" + l.name + " " + problem, "Service " + l.name + " " + problem, "Key " + l.name + " " + problem, "Inventory service drift " + problem}
	}
	requireHealed := func() {
		l.heal()
		assert.Equal(t, "quiet", l.mode())
		assert.Equal(t, 1, l.threshold())
		assert.Equal(t, registered["vnfId"], harness.Get[map[string]any](t, row)["vnfId"])
		service, err := services.Get(t.Context(), l.name, metav1.GetOptions{})
		require.NoError(t, err)
		assert.Equal(t, l.deployment(l.name).Spec.Selector.MatchLabels, service.Spec.Selector)
		assert.Equal(t, []string{service.Spec.ClusterIP + ":8080"}, l.Deployment(l.id).Components[0].Addresses)
		require.Empty(t, l.drift())
	}
	require.Empty(t, l.drift())

	s.kubectl("set", "image", "deployment/dep-"+l.name, "*=localhost/missing:1")
	s.kubectl("set", "selector", "service/"+l.name, "app=nothing")
	s.consulKey(http.MethodPut, l.name, `{"threshold": 99}`)
	mark := harness.Get[struct {
		Components []struct{ ComponentID string }
	}](t, row).Components[0].ComponentID
	reply := harness.Do(t, http.MethodPut, row, fmt.Sprintf(`{"typeId": %q, "vnfId": "by hand", "vnfType": "t", "vnfLocation": "l",
		"components": [{"componentId": %q, "componentType": "dummy_component", "componentSource": "DCAEController", "shareable": 0}]}`,
		harness.Get[wire.Deployment](t, s.URL("/api/v1/deployments/drift")).ServiceTypeID, mark))
	require.Equal(t, http.StatusOK, reply.Status, reply.Body)
	assert.ElementsMatch(t, all("edited"), l.drift())
	requireHealed()
	assert.Equal(t, before, l.onlyPod(), "the pod that was sound stays")

	s.kubectl("delete", "deployment/dep-"+l.name, "service/"+l.name, "--cascade=foreground")
	s.consulKey(http.MethodDelete, l.name, "")
	require.Equal(t, http.StatusOK, harness.Do(t, http.MethodDelete, row, "").Status)
	assert.ElementsMatch(t, all("missing"), l.drift())
	requireHealed()
	assert.Equal(t, []string{"1 current"}, l.revisions())
	l.uninstall()
}

// protect has the cluster refuse to delete the loop's Service. A finalizer would hold a removal up as well, but for a minute at each try.
func (l changingLoop) protect() (release func()) {
	name := l.namespace + "-" + l.id
	l.cluster.Apply(l.t, l.namespace, fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %s}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [services], resourceNames: [%s], operations: [DELETE]}]
  validations: [{expression: "false", message: it is protected, reason: Forbidden}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Deny]}
`, name, l.name))
	refused := func() bool {
		err := l.cluster.Core.Services(l.namespace).Delete(l.t.Context(), l.name, metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}})
		return err != nil && strings.Contains(err.Error(), "it is protected")
	}
	harness.Until(l.t, "the Service is protected", refused)
	return func() {
		l.kubectl("delete", "validatingadmissionpolicybinding", name)
		harness.Until(l.t, "the Service is no longer protected", func() bool { return !refused() })
	}
}

// getStuck returns an uninstall that has failed, and whose cleanup is trying.
func (l changingLoop) getStuck() (route string, release func()) {
	release = l.protect()
	uninstall := l.Uninstall(l.id)
	assert.Regexp(l.t, "delete Service "+l.name+".*it is protected", l.Fails(uninstall))
	return "operations/" + uninstall.ID(), release
}

// remains lists what the cluster and Consul have of the loop.
func (l changingLoop) remains() []string {
	left := strings.Fields(l.kubectl("get", "deployments,replicasets,pods,services,secrets", "--selector=cfydeployment="+l.id, "--output=name"))
	for _, key := range l.consulKeys() {
		if strings.HasPrefix(key, l.name) {
			left = append(left, "key "+key)
		}
	}
	return left
}

func stuckCleanupIsRetried(s *site) {
	l := s.installLoop("retry", changingBlueprint, harness.Inputs{"replicas": 0})
	uninstall, release := l.getStuck()
	retry := l.begin(uninstall+"/retry", struct{}{})
	assert.Contains(s.t, l.remains(), "service/"+l.name)
	release()
	l.succeeded(retry)
	assert.Empty(s.t, l.remains())
}

func abandonedObjectsAreAudited(s *site) {
	t, l := s.t, s.installLoop("abandon", changingBlueprint, harness.Inputs{"replicas": 0})
	uninstall, release := l.getStuck()
	var kinds []string
	for _, left := range l.succeeded(l.begin(uninstall+"/abandon", struct{}{})).Abandoned {
		kinds = append(kinds, left.Kind)
	}
	assert.Len(t, kinds, 3, "the component, its configuration and the row in Inventory")
	assert.Contains(t, kinds, "component")
	release()

	var objects []string
	for _, leak := range s.audit(wire.AuditRequest{}, l.id) {
		objects = append(objects, leak.Problem+" "+leak.Object)
	}
	require.ElementsMatch(t, []string{"leaked Service " + s.namespace + "/" + l.name, "leaked keys of " + l.name, "leaked service abandon"}, objects)
	assert.Equal(t, []string{"service/" + l.name, "key " + l.name}, l.remains())

	// The other stories go on meanwhile, and lose nothing.
	for _, leak := range s.audit(wire.AuditRequest{Remove: true}, "") {
		assert.Equal(t, leak.Problem == "leaked", leak.Removed, "%+v", leak)
		assert.Equal(t, leak.Removed, leak.DeploymentID == l.id, "%+v", leak)
	}
	assert.Empty(t, l.remains())
}
