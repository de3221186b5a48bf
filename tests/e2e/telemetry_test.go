package e2e_test

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/loopwright/loopwright/tests/harness"
)

// collector takes spans over OTLP/HTTP.
type collector struct {
	mutex    sync.Mutex
	received tracepb.TracesData
}

func (c *collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if err != nil || r.URL.Path != "/v1/traces" || r.Header.Get("X-Key") != "planted-key" ||
		(proto.UnmarshalOptions{Merge: true}).Unmarshal(body, &c.received) != nil {
		w.WriteHeader(http.StatusBadRequest)
	}
}

// trace returns the attributes of a trace's spans by their names, and all that was received as text.
func (c *collector) trace(id string) (spans map[string]map[string]string, all string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	spans = map[string]map[string]string{}
	for _, resource := range c.received.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			for _, span := range scope.GetSpans() {
				if hex.EncodeToString(span.GetTraceId()) != id {
					continue
				}
				spans[span.GetName()] = map[string]string{}
				for _, attribute := range span.GetAttributes() {
					spans[span.GetName()][attribute.GetKey()] = attribute.GetValue().GetStringValue()
				}
			}
		}
	}
	return spans, c.received.String()
}

// logEntries returns the whole lines of a JSON log that have these values, given as key, value, key, value.
func logEntries(t *testing.T, s *harness.Server, pairs ...string) (found []map[string]any) {
	t.Helper()
	for line := range strings.Lines(s.Output()) {
		var entry map[string]any
		if strings.HasSuffix(line, "\n") {
			require.NoError(t, json.Unmarshal([]byte(line), &entry), line)
		}
		matches := true
		for pair := range slices.Chunk(pairs, 2) {
			matches = matches && entry[pair[0]] == pair[1]
		}
		if matches {
			found = append(found, entry)
		}
	}
	return found
}

// logged waits for a line with the message and any further values.
func logged(t *testing.T, s *harness.Server, message string, pairs ...string) map[string]any {
	t.Helper()
	var found []map[string]any
	harness.Until(t, "the log has "+message, func() bool {
		found = logEntries(t, s, append(pairs, "msg", message)...)
		return len(found) > 0
	})
	return found[0]
}

func TestARequestIsFollowedThroughLogsAndSpans(t *testing.T) {
	t.Parallel()
	const traceID, secret = "0af7651916cd43dd8448eb211c80319c", "planted-secret"
	var spans collector
	endpoint := httptest.NewServer(&spans)
	t.Cleanup(endpoint.Close)
	s := serve(t, fmt.Sprintf("telemetry: {log_format: json, traces: {url: %q, headers: {X-Key: planted-key}, sample_ratio: 0}}", endpoint.URL))
	typeID := s.RegisterType(blueprint)

	o := harness.Decode[harness.Operation](t, harness.Do(t, http.MethodPut, s.URL("/dcae-deployments/loop?note="+secret),
		harness.Order(t, typeID, harness.Inputs{"password": secret, "policy_id": "absent", "required": true}),
		"X-ONAP-RequestID", "request-1", "traceparent", "00-"+traceID+"-b7ad6b7169203331-01", "baggage", "key="+secret), http.StatusAccepted)
	s.Fails(o)

	ids := map[string]any{"request_id": "request-1", "deployment": "loop", "operation": o.ID(), "trace_id": traceID}
	for _, message := range []string{"request", "install accepted", "a step failed", "install failed"} {
		assert.Subset(t, logged(t, s, message, "operation", o.ID()), ids, message)
	}
	assert.Subset(t, logged(t, s, "a step failed", "step", "FetchPolicy"), map[string]any{"level": "WARN", "permanent": true, "pool": "policy"})
	assert.Empty(t, logEntries(t, s, "level", "ERROR", "operation", o.ID()), "a refusal is expected")
	assert.NotContains(t, s.Output(), "planted")

	ofRequest := []string{"PUT /dcae-deployments/:deploymentId", "RunActivity:FetchPolicy", "RunActivity:FinishUndo"}
	for _, name := range append(ofRequest, "RunWorkflow:install") {
		harness.Until(t, "the span "+name+" has arrived", func() bool {
			trace, _ := spans.trace(traceID)
			return trace[name] != nil
		})
	}
	trace, all := spans.trace(traceID)
	for _, name := range ofRequest {
		assert.Subset(t, trace[name], map[string]string{"request_id": "request-1", "deployment": "loop", "operation": o.ID()}, name)
	}
	assert.Equal(t, o.ID(), trace["RunWorkflow:install"]["operation"])
	assert.NotContains(t, all, "planted")
	assert.NotContains(t, all, "/dcae-service-types", "what no caller sampled")
	harness.CheckHistory(t, "", harness.History(t, s.DialTemporal(), "loop:install:"+o.ID(), ""), secret)

	s.AwaitMetrics(
		`loopwright_operations_finished_total{kind="install",status="failed"} 1`,
		`loopwright_operation_duration_seconds_count{kind="install"} 1`,
		`loopwright_steps_total{outcome="refused",pool="policy"} 1`,
		`loopwright_http_requests_total{code="202",method="PUT",route="/dcae-deployments/:deploymentId"} 1`,
	)
}

func TestOutagesAreNamedAndHoldNothingUp(t *testing.T) {
	t.Parallel()
	nobody := harness.FreeAddress(t, "127.0.0.1")
	s := serve(t, fmt.Sprintf("consul: {address: %q}\ntelemetry: {log_format: json, traces: {url: 'http://%[1]s'}}", nobody))
	health := func(server string) (string, error) {
		printed, err := exec.CommandContext(t.Context(), loopwright(t), "health", "--server", server).CombinedOutput()
		return string(printed), err
	}

	harness.Until(t, "the server is ready without Consul", func() bool {
		printed, err := health(s.URL(""))
		return err == nil && printed == "ready, but degraded: key_value_store\n"
	})
	assert.NotContains(t, harness.Do(t, http.MethodGet, s.URL("/readyz"), "").Body, nobody)
	assert.Equal(t, "key_value_store", logged(t, s, "degraded: a dependency is failing")["dependency"])
	for server, want := range map[string]string{"http://" + nobody: "not ready", "http://" + s.CBS: "without a readiness report", s.API: "must be given as a URL"} {
		printed, err := health(server)
		assert.Error(t, err, server)
		assert.Contains(t, printed, want)
	}

	s.RegisterType(blueprint)
	logged(t, s, "spans are being lost: check telemetry.traces, and the collector")
	s.Stop()
}
