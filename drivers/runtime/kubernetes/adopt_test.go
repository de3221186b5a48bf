package kubernetes_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/kubernetes"
	"github.com/loopwright/loopwright/tests/testbed/cloudifytest"
)

// legacy has Cloudify install a component without pods, and returns what its blueprint says.
func (f *fixture) legacy(name string, hostPort int) runtime.Component {
	cloudifytest.Install(f.t, f.Cluster, cloudifytest.Component{
		Namespace: f.namespace, Deployment: "loop", Node: "app", Name: name, Image: image, AddOnImage: addOnImage,
		Port: 8080, HostPort: hostPort, Env: map[string]string{"MODE": "quiet"}, HealthPath: "/healthz",
	})
	c := podless(name)
	c.Ports[0].Host, c.Env = hostPort, map[string]string{"MODE": "quiet"}
	return c
}

func TestCompareNamesWhatTheBlueprintSaysOtherwise(t *testing.T) {
	f := newFixture(t)
	c := f.legacy("app", 30610)
	differences, err := f.newDriver(kubernetes.Options{AddOns: kubernetes.AddOns{TLSInit: &kubernetes.TLSInit{Image: addOnImage}}}).Compare(f.ctx, c)
	require.NoError(t, err)
	assert.Empty(t, differences)

	c.Replicas, c.Ports[0].Host, c.Readiness, c.Env = 2, 0, nil, map[string]string{"MODE": "s3cret", "NEW": "1"}
	differences, err = f.driver.Compare(f.ctx, c)
	require.NoError(t, err)
	assert.Equal(t, []string{
		"replicas: 0 in the cluster, 2 in the blueprint", "host ports: 8080/TCP:30610 in the cluster, none in the blueprint",
		"the health check is not the blueprint's", "variable MODE has another value in the cluster", "variable NEW is not set in the cluster",
		"container init-tls is in the cluster, but not among the add-ons that this site gives the node",
	}, differences)
}

func TestAdoptedObjectsKeepTheNamesThatCloudifyCut(t *testing.T) {
	f := newFixture(t)
	name := "s" + strings.Repeat("0a", 16) + "-" + strings.Repeat("t", 29)
	c := f.legacy(name, 30611)
	deployment, nodePorts := ("dep-" + name)[:63], ("x" + name)[:63]
	found := f.deployment(deployment)
	for range 2 {
		require.NoError(t, f.driver.Adopt(f.ctx, c))
	}
	f.apply(c)
	assert.Equal(t, found.Generation, f.deployment(deployment).Generation)
	assertPermanent(t, f.driver.Adopt(f.ctx, podless(name)), `belongs to deployment "loop"`, "disown")

	require.NoError(t, f.Apps.Deployments(f.namespace).Delete(f.ctx, deployment, metav1.DeleteOptions{}))
	require.NoError(t, f.Core.Services(f.namespace).Delete(f.ctx, nodePorts, metav1.DeleteOptions{}))
	assert.Len(t, f.drift(c), 2)
	f.apply(c)
	assert.Equal(t, found.Spec, f.deployment(deployment).Spec, "it is repaired as it was found")

	changed := c
	changed.Image, changed.Ports = "other:2", []runtime.Port{{Container: 8080, Host: 30612}}
	f.apply(changed)
	assert.ElementsMatch(t, []string{"deployment.apps/" + deployment, "service/" + name, "service/" + nodePorts}, f.objectsOf("deployments,services", ""))
	assert.Equal(t, "other:2", f.deployment(deployment).Spec.Template.Spec.Containers[0].Image)
	f.apply(c)
	assert.Equal(t, found.Spec, f.deployment(deployment).Spec, "an update that is taken back finds Cloudify's pods again")

	require.NoError(t, f.driver.Remove(f.ctx, c.Owner))
	assert.Empty(t, f.objects("cfydeployment"))
}

func TestAdoptRefusals(t *testing.T) {
	f := newFixture(t)
	c := f.legacy("app", 0)
	assertPermanent(t, f.driver.Adopt(f.ctx, podless("absent")), "has 0 Deployments")
	require.NoError(t, f.Core.Services(f.namespace).Delete(f.ctx, "app", metav1.DeleteOptions{}))
	assertPermanent(t, f.driver.Adopt(f.ctx, c), "no Service app")
	assert.Empty(t, f.owned())
}

func TestADamagedRecordOfAdoptionStopsNoRemoval(t *testing.T) {
	f := newFixture(t)
	c := f.legacy("app", 0)
	require.NoError(t, f.driver.Adopt(f.ctx, c))
	record := strings.TrimPrefix(f.objectsOf("secrets", "loopwright/adoption")[0], "secret/")
	f.edit("secrets/"+record, `{"stringData": {"adoption.json": "{}"}}`)
	assertPermanent(t, f.driver.Apply(f.ctx, c), "is damaged; delete it")

	require.NoError(t, f.driver.Remove(f.ctx, c.Owner))
	assert.Empty(t, f.objects("cfydeployment"))
}
