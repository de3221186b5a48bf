package kubernetes_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/runtime"
)

func TestProblemsAreReported(t *testing.T) {
	t.Parallel()
	type c = runtime.Component
	// container starts the component with settings that only a site's admission hooks could give it.
	container := func(settings string) func(*fixture, *c) {
		return func(f *fixture, c *c) {
			c.Replicas = 0
			f.start(*c)
			f.kubectl("patch", "deployment/dep-app", "--patch",
				fmt.Sprintf(`{"spec": {"replicas": 1, "template": {"spec": {"containers": [{"name": "app", %s}]}}}}`, settings))
		}
	}
	for want, arrange := range map[string]func(*fixture, *c){
		"cannot pull image localhost/absent:1": func(_ *fixture, c *c) { c.Image = "localhost/absent:1" },
		"cannot pull image " + image:           func(_ *fixture, c *c) { c.AlwaysPull = true },
		"InvalidImageName":                     func(_ *fixture, c *c) { c.Image = "localhost/UPPER::1" },
		"Insufficient cpu":                     func(_ *fixture, c *c) { c.Requests = map[string]string{"cpu": "5000"} },
		"exceeded quota":                       func(f *fixture, _ *c) { f.limit("pods=0") },
		"violates PodSecurity": func(f *fixture, _ *c) {
			f.kubectl("label", "namespace", f.namespace, "pod-security.kubernetes.io/enforce=restricted")
		},
		"ErrImageNeverPull":          container(`"image": "localhost/absent:1", "imagePullPolicy": "Never"`),
		"CreateContainerConfigError": container(`"envFrom": [{"secretRef": {"name": "absent"}}]`),
		"StartError":                 container(`"command": ["/absent"]`),
		"OOMKilled, exit code 137": container(
			`"command": ["sh", "-c", "sleep 1; exec dd if=/dev/zero of=/dev/null bs=1G"], "resources": {"limits": {"memory": "32Mi"}}`),
	} {
		t.Run(want, func(t *testing.T) {
			f := newFixture(t)
			app := component("app")
			arrange(f, &app)
			f.start(app)
			w := f.await(f.driver, app)
			defer w.cancel()
			status := w.until(want)
			assert.Empty(t, status.Waiting)
			assert.NotContains(t, status.Problem, "preemption")
			require.NoError(t, f.driver.Remove(f.ctx, app.Owner))
		})
	}
}

func TestAProblemKeepsItsWordsBetweenTries(t *testing.T) {
	t.Parallel()
	crashing, unpullable := component("app"), component("app")
	crashing.Env, crashing.Readiness = map[string]string{"CRASH": "1"}, nil
	unpullable.Image = "localhost/absent:1"

	for backOff, test := range map[string]struct {
		component runtime.Component
		problem   string
	}{
		"CrashLoopBackOff": {crashing, "exited with code 3"},
		"ImagePullBackOff": {unpullable, "cannot pull"},
	} {
		t.Run(backOff, func(t *testing.T) {
			f, c := newFixture(t), test.component
			c.Replicas = 2
			f.start(c)
			w := f.await(f.driver, c)
			w.until(test.problem)

			f.eventually(func(t *assert.CollectT) {
				containers := f.pods()[0].Status.ContainerStatuses
				require.NotEmpty(t, containers)
				require.NotNil(t, containers[0].State.Waiting)
				assert.Equal(t, backOff, containers[0].State.Waiting.Reason)
			})
			w.cancel()
			later, err := w.finish()
			assert.ErrorIs(t, err, context.Canceled)
			assert.Empty(t, later)
		})
	}
}

func TestAProblemClearsWhenCured(t *testing.T) {
	f := newFixture(t)
	c := gated("app")
	f.limit("pods=0")
	f.start(c)
	w := f.await(f.driver, c)
	defer w.cancel()
	w.until("exceeded quota")

	f.kubectl("delete", "quota/limit")
	assert.Empty(t, w.until("health check").Problem)
}
