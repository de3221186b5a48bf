package harness

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	enumspb "go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"google.golang.org/protobuf/proto"

	"github.com/loopwright/loopwright/workflows"
)

var record = flag.Bool("record", false, "add the histories that the tests check to those in tests/replay")

func quiet() log.Logger { return log.NewStructuredLogger(slog.New(slog.DiscardHandler)) }

// DialTemporal returns a client of the server's Temporal, which is closed when the test ends.
func (s *Server) DialTemporal() client.Client {
	s.t.Helper()
	temporal, err := client.DialContext(s.t.Context(), client.Options{HostPort: s.Temporal, Logger: quiet()})
	require.NoError(s.t, err)
	s.t.Cleanup(temporal.Close)
	return temporal
}

// History waits until a workflow has ended. An empty runID stands for its last run.
func History(t testing.TB, temporal client.Client, workflowID, runID string) *historypb.History {
	t.Helper()
	history := &historypb.History{}
	const untilClosed = true
	for events := temporal.GetWorkflowHistory(t.Context(), workflowID, runID, untilClosed, enumspb.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		event, err := events.Next()
		require.NoError(t, err, workflowID)
		history.Events = append(history.Events, event)
	}
	return history
}

// CheckHistory replays a history and looks for what must be absent from it. With -record, it saves one that names its scenario.
func CheckHistory(t testing.TB, scenario string, history *historypb.History, absent ...string) {
	t.Helper()
	replayer := worker.NewWorkflowReplayer()
	workflows.Register(replayer)
	assert.NoError(t, replayer.ReplayWorkflowHistory(quiet(), history), scenario)
	stored, err := proto.Marshal(history)
	require.NoError(t, err)
	for _, content := range absent {
		assert.NotContains(t, string(stored), content, "histories carry ids only")
	}
	if *record && scenario != "" {
		save(t, scenario, history)
	}
}

// save names a file after its content, so that no recording replaces another.
func save(t testing.TB, scenario string, history *historypb.History) {
	encoded, err := temporalproto.CustomJSONMarshalOptions{}.Marshal(history)
	require.NoError(t, err)
	host, err := os.Hostname()
	require.NoError(t, err)
	encoded = regexp.MustCompile(`([@"])`+regexp.QuoteMeta(host)+`([@:])`).ReplaceAll(encoded, []byte("${1}host$2"))
	name := fmt.Sprintf("%s-%.4x.json", scenario, sha256.Sum256(encoded))
	require.NoError(t, os.WriteFile(filepath.Join(Root(), "tests", "replay", "histories", name), append(encoded, '\n'), 0o644))
}
