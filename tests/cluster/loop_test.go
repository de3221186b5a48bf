package cluster_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/loopwright/loopwright/internal/wire"
	"github.com/loopwright/loopwright/tests/harness"
)

// with returns the same site for a subtest, which must not stop or start the server.
func (s *site) with(t *testing.T) *site {
	shared := *s
	shared.t, shared.Server = t, s.For(t)
	return &shared
}

func (s *site) post(route string, body any) harness.Reply {
	s.t.Helper()
	return harness.Do(s.t, http.MethodPost, s.URL("/api/v1/"+route), harness.JSON(s.t, body))
}

func (s *site) begin(route string, body any) wire.Accepted {
	s.t.Helper()
	return harness.Decode[wire.Accepted](s.t, s.post(route, body), http.StatusAccepted)
}

func (s *site) outcome(begun wire.Accepted) (final wire.OperationDetail) {
	s.t.Helper()
	harness.Until(s.t, "the "+begun.Operation.Kind+" is over", func() bool {
		final = harness.Get[wire.OperationDetail](s.t, begun.Links.Status)
		return final.Operation.Status != "processing"
	})
	return final
}

func (s *site) succeeded(begun wire.Accepted) wire.OperationDetail {
	s.t.Helper()
	final := s.outcome(begun)
	require.Equal(s.t, "succeeded", final.Operation.Status, "%+v", final)
	return final
}

func (s *site) failed(begun wire.Accepted) (cause string) {
	s.t.Helper()
	final := s.outcome(begun)
	require.Equal(s.t, "failed", final.Operation.Status, "%+v", final)
	return final.Operation.Cause
}

// consulKey writes or deletes a key as an operator would.
func (s *site) consulKey(method, key, value string) {
	s.t.Helper()
	require.Equal(s.t, http.StatusOK, harness.Do(s.t, method, "http://"+s.consul+"/v1/kv/"+key, value).Status)
}

func (s *site) deployment(name string) *appsv1.Deployment {
	s.t.Helper()
	deployment, err := s.cluster.Apps.Deployments(s.namespace).Get(s.t.Context(), "dep-"+name, metav1.GetOptions{})
	require.NoError(s.t, err)
	return deployment
}

// loop is one deployment of a site.
type loop struct {
	*site
	id string
}

func (l loop) route(rest string) string { return "deployments/" + l.id + "/" + rest }

func (l loop) update(inputs harness.Inputs) wire.Accepted {
	l.t.Helper()
	return l.begin(l.route("update"), wire.Update{Inputs: inputs})
}

func (l loop) heal() {
	l.t.Helper()
	l.succeeded(l.begin(l.route("heal"), struct{}{}))
}

// revisions are like "2 current", newest first.
func (l loop) revisions() (lines []string) {
	l.t.Helper()
	for _, r := range harness.Get[wire.RevisionPage](l.t, l.URL("/api/v1/"+l.route("revisions"))).Revisions {
		lines = append(lines, fmt.Sprint(r.Number, " ", r.Status))
	}
	return lines
}

// drift checks now. A loaded machine can make a pool seem unattended for a moment, so it waits for an answer.
func (l loop) drift() (lines []string) {
	l.t.Helper()
	harness.Until(l.t, "every system answers a check", func() bool {
		lines = nil
		for _, found := range harness.Decode[wire.DriftReport](l.t, l.post(l.route("drift/check"), struct{}{}), http.StatusOK).Drift {
			if found.Problem == "unknown" {
				l.t.Log(found.Detail)
				return false
			}
			lines = append(lines, strings.Replace(found.Object, l.namespace+"/", "", 1)+" "+found.Problem)
		}
		return true
	})
	return lines
}

// pod differs from an earlier one if it was replaced, or its container was restarted.
type pod struct {
	name, uid, image, address string
	restarts                  int32
	running                   bool
}

// pods are those of a node that are not being deleted.
func (l loop) pods(node string) (found []pod) {
	l.t.Helper()
	pods, err := l.cluster.Core.Pods(l.namespace).List(l.t.Context(), metav1.ListOptions{LabelSelector: "cfydeployment=" + l.id + ",cfynode=" + node})
	require.NoError(l.t, err)
	for _, p := range pods.Items {
		seen := pod{name: p.Name, uid: string(p.UID), image: p.Spec.Containers[0].Image, address: p.Status.PodIP + ":8080"}
		for _, container := range p.Status.ContainerStatuses {
			seen.restarts, seen.running = seen.restarts+container.RestartCount, container.State.Running != nil
		}
		if p.DeletionTimestamp == nil {
			found = append(found, seen)
		}
	}
	return found
}

// onlyPod is that of the node app.
func (l loop) onlyPod() pod {
	l.t.Helper()
	pods := l.pods("app")
	require.Len(l.t, pods, 1)
	return pods[0]
}

// mode asks the only pod for its variable MODE.
func (l loop) mode() string {
	l.t.Helper()
	return harness.Get[map[string]string](l.t, "http://"+l.onlyPod().address+"/env")["MODE"]
}
