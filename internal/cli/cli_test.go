package cli

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/internal/wire"
)

// against runs a command against a server that has a fixed answer for each route. tests/cli has a real one.
func against(t *testing.T, answers map[string]string, cmd *cobra.Command, args ...string) (code int, printed string) {
	mux := http.NewServeMux()
	for pattern, answer := range answers {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, answer) })
	}
	server := httptest.NewServer(mux)
	defer server.Close()
	var output strings.Builder
	root := &cobra.Command{Use: "loopwright"}
	root.AddCommand(cmd)
	root.SetArgs(append([]string{cmd.Name(), "--server", server.URL}, args...))
	root.SetOut(&output)
	root.SetErr(&output)
	return Run(t.Context(), root), output.String()
}

func TestAdoptionShowsWhatItFindsFirst(t *testing.T) {
	const node = `"nodes": [{"node": "tca", "objects": ["Deployment dcae/dep-tca"], "differences": ["it has 2 replicas"]}]`
	answers := map[string]string{
		"GET /api/v1/service-types":      `{"service_types": [{"id": "t", "name": "tca", "version": 1}]}`,
		"GET /api/v1/service-types/t":    `{"id": "t"}`,
		"POST /api/v1/adoptions/preview": `{"adoptable": false, "problems": ["its key is missing"], ` + node + "}",
	}
	code, printed := against(t, answers, adoptCommand(), "loop", "--type", "tca")
	assert.Equal(t, exitFailure, code)
	assert.Regexp(t, `^node tca\n +object +Deployment dcae/dep-tca\n +differs +it has 2 replicas\nits key is missing\n.*cannot be adopted`, printed)

	answers["POST /api/v1/adoptions/preview"] = `{"adoptable": true, ` + node + "}"
	code, printed = against(t, answers, adoptCommand(), "loop", "--type", "tca", "--dry-run")
	assert.Zero(t, code, printed)

	answers["POST /api/v1/adoptions"] = `{"operation": {"id": "7", "kind": "adopt", "deployment_id": "loop"}}`
	code, printed = against(t, answers, adoptCommand(), "loop", "--type", "tca", "--detach")
	assert.Zero(t, code)
	assert.Regexp(t, `(?s)^node tca\n.*Operation 7: adopt loop\n`, printed)
}

func TestAnAuditThatCouldNotLookEverywhereFails(t *testing.T) {
	for audit, want := range map[string]int{
		`{"status": "failed", "cause": "not checked: DMaaP"}`:           exitFailure,
		`{"status": "succeeded", "findings": [{"problem": "leaked"}]}`:  exitFailure,
		`{"status": "succeeded", "findings": [{"problem": "missing"}]}`: 0,
	} {
		code, _ := against(t, map[string]string{"POST /api/v1/audits": audit}, auditCommand())
		assert.Equal(t, want, code, audit)
	}
}

func TestAFrameFitsTheScreenAndKeepsWhatMatters(t *testing.T) {
	v := &liveView{progress: wire.Progress{Operation: wire.Operation{Status: processing}}}
	for i := range 50 {
		v.progress.Nodes = append(v.progress.Nodes, wire.NodeProgress{Node: "节点" + strconv.Itoa(i), State: "done", Message: strings.Repeat("宽\x1b[2J\n", 40)})
	}
	v.progress.Nodes[40].State = failed
	for _, size := range [][2]int{{80, 24}, {20, 5}, {3, 3}} {
		frame := v.frame(size[0], size[1])
		assert.Len(t, frame, size[1]-1)
		assert.True(t, strings.HasPrefix(frame[0], "✗"), frame[0])
		for _, line := range frame {
			assert.Less(t, cells(line), size[0], line)
			assert.NotRegexp(t, `[\x1b\n]`, line)
		}
	}
	assert.Contains(t, fmt.Sprint(v.frame(80, 24)), "(28 more)")
}
