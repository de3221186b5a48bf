package temporal_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/postgrestest"
	"github.com/loopwright/loopwright/tests/testbed/temporaltest"
)

func TestAnAPIKeyThatMayOnlyWriteIsToldWhatToAskFor(t *testing.T) {
	t.Parallel()
	temporal := temporaltest.Start(t, &programs, postgrestest.Start(t, "log_statement=none"), temporaltest.Options{APIKeys: true})
	admin, settings := temporal.Client("site"), temporal.Settings("site")
	settings.APIKey = temporal.APIKey("site:write")
	s := harness.Serve(t, loopwright(t), harness.Options{Config: harness.TemporalConfig(settings)})
	install := s.Install("early", s.RegisterType(blueprint), nil)

	awaitOutput(t, s, "temporal operator namespace create --namespace site")
	_, err := admin.WorkflowService().RegisterNamespace(t.Context(), &workflowservice.RegisterNamespaceRequest{
		Namespace: "site", WorkflowExecutionRetentionPeriod: durationpb.New(24 * time.Hour),
	})
	require.NoError(t, err)

	const remedy = "temporal operator search-attribute create --namespace site --name DeploymentId --type Keyword"
	awaitOutput(t, s, remedy)
	assert.Contains(t, harness.Do(t, http.MethodGet, s.URL("/servicehealth"), "").Body, remedy)
	_, err = admin.OperatorService().AddSearchAttributes(t.Context(), &operatorservice.AddSearchAttributesRequest{
		Namespace: "site", SearchAttributes: map[string]enumspb.IndexedValueType{"DeploymentId": enumspb.INDEXED_VALUE_TYPE_KEYWORD},
	})
	require.NoError(t, err)

	s.Succeeds(install)
	assert.Empty(t, s.Deployment("early").Operations[0].WorkflowURL)
	assert.NotContains(t, s.Output(), settings.APIKey)

	t.Run("a key for another namespace", func(t *testing.T) {
		settings.APIKey = temporal.APIKey("other:write")
		other := harness.Serve(t, loopwright(t), harness.Options{Config: harness.TemporalConfig(settings)})
		awaitOutput(t, other, "not permitted to read the namespace site")
	})
	t.Run("a key is never sent without TLS", func(t *testing.T) {
		settings.TLS = nil
		other := harness.Serve(t, loopwright(t), harness.Options{Config: harness.TemporalConfig(settings)})
		awaitOutput(t, other, "certificate signed by unknown authority")
	})
}
