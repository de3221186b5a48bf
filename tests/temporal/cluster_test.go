package temporal_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/postgrestest"
	"github.com/loopwright/loopwright/tests/testbed/temporaltest"
	"github.com/loopwright/loopwright/workflows"
)

func TestAClusterStartsBeforeTemporalAndOutlivesIt(t *testing.T) {
	t.Parallel()
	postgres := postgrestest.Start(t, "log_statement=none")
	temporal := temporaltest.New(t, &programs, postgres, temporaltest.Options{MutualTLS: true})
	settings := temporal.Settings("site")
	settings.UIURL, settings.TLS.ServerName = "https://temporal.test/ui/", temporaltest.ServerName
	cluster := harness.NewCluster(t, loopwright(t), harness.ClusterOptions{Postgres: postgres, Temporal: settings})
	api, worker, stopped := cluster.NewAPI(), cluster.NewWorker(), cluster.NewWorker()
	nodes := []*harness.Node{api, worker, stopped}
	for _, node := range nodes {
		node.Launch()
	}
	for _, node := range nodes {
		node.AwaitLive()
	}
	stopped.Drain()

	typeID := api.RegisterType(blueprint)
	early := api.Install("early", typeID, nil)
	assert.Equal(t, "processing", api.Poll(early).Status)
	assert.Equal(t, http.StatusServiceUnavailable, harness.Do(t, http.MethodGet, worker.URL("/readyz"), "").Status)

	temporal.Start()
	api.Succeeds(early)
	assert.Equal(t, "https://temporal.test/ui/namespaces/site/workflows/early%3Ainstall%3A"+early.ID(), api.Deployment("early").Operations[0].WorkflowURL)
	client := temporal.Client("site")
	harness.Until(t, "the workflow is found by its deployment", func() bool {
		found, err := client.ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{Query: "DeploymentId = 'early'"})
		return err == nil && len(found.GetExecutions()) == 1
	})
	harness.Until(t, "the catch-up is scheduled", func() bool {
		_, err := client.ScheduleClient().GetHandle(t.Context(), workflows.PolicyCatchUp).Describe(t.Context())
		return err == nil
	})

	t.Run("another installation is refused the namespace", func(t *testing.T) {
		other := harness.New(t, loopwright(t), harness.Options{Config: harness.TemporalConfig(settings)})
		other.Launch("serve")
		refused(t, other, "namespace site belongs to installation")
	})
	t.Run("a client with no certificate is told so", func(t *testing.T) {
		anonymous := temporal.Settings("site")
		anonymous.TLS.CertFile, anonymous.TLS.KeyFile = "", ""
		other := harness.New(t, loopwright(t), harness.Options{Config: harness.TemporalConfig(anonymous)})
		other.Launch("serve")
		awaitOutput(t, other, "tls: certificate required")
	})

	temporal.Kill()
	late := api.Uninstall("early")
	require.Equal(t, "succeeded", api.Poll(early).Status)
	temporal.Start()
	api.Succeeds(late)
	worker.Drain()
}
