package replay_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/replay"
)

func check(t *testing.T, path string) (results []replay.Result) {
	t.Helper()
	checker, err := replay.NewChecker()
	require.NoError(t, err)
	require.NoError(t, checker.Folder(t.Context(), path, func(result replay.Result) { results = append(results, result) }))
	return results
}

func checkText(t *testing.T, content string) replay.Result {
	t.Helper()
	dir := t.TempDir()
	for _, name := range []string{"Run 1.JSON", "._run.json", "notes.txt"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	results := check(t, dir)
	require.Len(t, results, 1)
	return results[0]
}

func recorded(t *testing.T, pattern string) (histories [][]json.RawMessage) {
	files, err := filepath.Glob("histories/" + pattern)
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		var history struct{ Events []json.RawMessage }
		require.NoError(t, json.Unmarshal(content, &history))
		histories = append(histories, history.Events)
	}
	return histories
}

func encode(t *testing.T, events []json.RawMessage) string {
	encoded, err := json.MarshalIndent(events, "", " ")
	require.NoError(t, err)
	return `{"events": ` + string(encoded) + "}"
}

func isType(event json.RawMessage, types ...string) bool {
	return slices.ContainsFunc(types, func(name string) bool { return strings.Contains(string(event), `"EVENT_TYPE_`+name+`"`) })
}

// A live history ends wherever its workflow happens to be, which must not look like a failure.
func TestUnfinishedHistoriesReplay(t *testing.T) {
	t.Parallel()
	for _, events := range recorded(t, "*.json") {
		for end := 1; end < len(events); end++ {
			if isType(events[end], "WORKFLOW_TASK_STARTED", "WORKFLOW_TASK_COMPLETED", "ACTIVITY_TASK_STARTED", "TIMER_FIRED") {
				result := checkText(t, encode(t, events[:end]))
				require.NoError(t, result.Err, "%s up to event %d", result.WorkflowID, end)
			}
		}
	}
}

func TestWhatAFileCanHold(t *testing.T) {
	t.Parallel()
	events := recorded(t, "install-*.json")[0]
	whole := encode(t, events)
	running := encode(t, events[:slices.IndexFunc(events, func(e json.RawMessage) bool { return isType(e, "ACTIVITY_TASK_STARTED") })])
	otherStep := strings.NewReplacer(`"activityType": {`+"\n    "+`"name": "`, `"activityType": {"name": "Older`)
	otherType := strings.Replace(whole, `"name": "install"`, `"name": "billing"`, 1)
	for name, c := range map[string]struct {
		content, failure string
		foreign          bool
	}{
		"saved on Windows":        {content: "\ufeff" + strings.ReplaceAll(whole, "\n", "\r\n")},
		"bare events":             {content: whole[len(`{"events": `) : len(whole)-1]},
		"the Web UI's enum names": {content: strings.ReplaceAll(whole, "EVENT_TYPE_WORKFLOW_TASK_COMPLETED", "WorkflowTaskCompleted")},
		"another step":            {content: otherStep.Replace(whole), failure: "nondeterministic"},
		"another step, running":   {content: otherStep.Replace(running), failure: "nondeterministic"},
		"a type that was dropped": {content: otherType, failure: `no workflow of type "billing"`},
		"another program's":       {content: strings.Replace(otherType, `"name": "workflows"`, `"name": "shop"`, 1), foreign: true},
		"a gap":                   {content: encode(t, slices.Delete(slices.Clone(events), 3, 4)), failure: "event 4 is missing"},
		"cut short":               {content: whole[:200], failure: "not JSON"},
		"other JSON":              {content: `{"name": "x"}`, failure: "not a workflow history"},
		"nothing":                 {failure: "empty"},
	} {
		t.Run(name, func(t *testing.T) {
			result := checkText(t, c.content)
			assert.Equal(t, c.foreign, result.Foreign)
			if c.failure == "" {
				assert.NoError(t, result.Err)
			} else {
				assert.ErrorContains(t, result.Err, c.failure)
			}
		})
	}
}
