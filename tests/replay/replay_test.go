// Package replay_test proves that this build can go on with the workflows that
// earlier ones started. To add histories of the present build, run
//
//	go test ./tests/e2e -run TestHistories -record
//	go test ./tests/machines -record
//	go test ./tests/allotments -run TestHistories -record
//
// Never delete or edit one that a released version recorded.
package replay_test

import (
	"log/slog"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"

	"github.com/loopwright/loopwright/workflows"
)

func TestRecordedHistoriesReplay(t *testing.T) {
	files, err := filepath.Glob("histories/*.json")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			replayer := worker.NewWorkflowReplayer()
			workflows.Register(replayer)
			require.NoError(t, replayer.ReplayWorkflowHistoryFromJSONFile(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), file))
		})
	}
}
