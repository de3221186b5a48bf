package workers_test

import (
	"bytes"
	"context"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/workers"
)

func TestTheSDKLogsUnderOurKeys(t *testing.T) {
	const operation = "0e6b2a52-5f0c-4b53-9a55-0c1d6a1f7a10"
	var out bytes.Buffer
	log := workers.Logger(slog.New(slog.NewTextHandler(&out, nil)))
	log.Info("child", "Namespace", "default", "WorkflowID", "a:install:"+operation+":vm:0", "Attempt", 1, "Attempt", 2, "deployment", "a")
	log.Info("scheduled", "WorkflowID", "machine-sweep-2030-01-01T10:00:00Z")
	log.Error("Activity error.", "Error", assert.AnError)
	log.Warn("stopped", "Error", context.Canceled)

	var lines []string
	for line := range strings.Lines(out.String()) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), "msg=")
		lines = append(lines, rest)
	}
	assert.Equal(t, []string{
		"child workflow=a:install:" + operation + ":vm:0 operation=" + operation + " attempt=2 deployment=a",
		"scheduled workflow=machine-sweep-2030-01-01T10:00:00Z",
	}, lines)
}
