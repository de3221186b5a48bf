package kubernetes_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/loopwright/loopwright/drivers/internal/conformance"
	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/kubernetes"
)

func TestConformance(t *testing.T) {
	f := newFixture(t)
	subject := conformance.RuntimeSubject{
		New:   func(*testing.T) runtime.Runtime { return f.newDriver(kubernetes.Options{}) },
		Image: image,
		Replicas: func(t *testing.T, owner runtime.Owner) int {
			pods, err := f.Core.Pods(f.namespace).List(t.Context(), metav1.ListOptions{LabelSelector: "loopwright/owner=" + owner.ID})
			require.NoError(t, err)
			return len(pods.Items)
		},
	}
	conformance.Runtime(t, subject)
	conformance.Keeper(t, conformance.KeeperSubject{
		RuntimeSubject: subject,
		Destroy: func(t *testing.T, c runtime.Component) {
			require.NoError(t, f.Apps.Deployments(f.namespace).DeleteCollection(t.Context(), metav1.DeleteOptions{}, metav1.ListOptions{LabelSelector: ownedBy(c)}))
		},
	})
}
