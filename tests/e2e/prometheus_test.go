package e2e_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/tools"
)

// prometheus is the URL of a real one's API.
type prometheus string

func startPrometheus(t *testing.T, program, rules, target string) prometheus {
	dir, address := t.TempDir(), harness.FreeAddress(t, "127.0.0.1")
	config := filepath.Join(dir, "prometheus.yaml")
	require.NoError(t, os.WriteFile(config, fmt.Appendf(nil, `
global: {scrape_interval: 2s, evaluation_interval: 1s}
rule_files: [%q]
scrape_configs: [{job_name: loopwright, static_configs: [{targets: [%q]}]}]
`, rules, target), 0o600))
	process := exec.CommandContext(t.Context(), program, "--config.file", config, "--storage.tsdb.path", dir, "--web.listen-address", address, "--log.level", "warn")
	process.Stderr = t.Output()
	require.NoError(t, process.Start())
	t.Cleanup(func() { _ = process.Wait() }) // the end of the test's context kills it
	return prometheus("http://" + address + "/api/v1")
}

// has reports whether a query has any result. While Prometheus starts, none has.
func (p prometheus) has(t *testing.T, query string) bool {
	var answer struct{ Data struct{ Result []any } }
	reply, err := harness.Try(t, http.MethodGet, string(p)+"/query?query="+url.QueryEscape(query), "")
	return err == nil && json.Unmarshal([]byte(reply.Body), &answer) == nil && len(answer.Data.Result) > 0
}

func TestPrometheusSeesAPoolWithNoWorker(t *testing.T) {
	t.Parallel()
	program, rules := tools.Find(t, "prometheus"), filepath.Join(harness.Root(), "deploy", "prometheus", "alerts.yaml")
	s := harness.New(t, loopwright(t), harness.Options{Config: withImages(t, "")})
	s.Launch("serve", "--pools", "workflows,policy,services")
	p := startPrometheus(t, program, rules, s.API)
	harness.Until(t, "the server is ready", func() bool {
		reply, err := harness.Try(t, http.MethodGet, s.URL("/readyz"), "")
		return err == nil && reply.Status == http.StatusOK
	})
	typeID := s.RegisterType(blueprint)
	s.Fails(s.Install("refused", typeID, harness.Inputs{"required": true}))
	s.Install("waiting", typeID, harness.Inputs{"policy_id": ""})

	harness.Until(t, "the alert is active", func() bool { return p.has(t, `ALERTS{alertname="LoopwrightPoolHasNoWorker", pool="runtime"}`) })
	harness.Until(t, "the install is seen to wait", func() bool {
		return p.has(t, `loopwright_operations_unfinished{kind="install"} == 1`) && p.has(t, `loopwright_pool_pollers{pool="policy"} == 1`)
	})
	assert.False(t, p.has(t, `ALERTS{alertname="LoopwrightPoolHasNoWorker", pool!="runtime"}`))

	for _, file := range []string{rules, filepath.Join(harness.Root(), "docs", "telemetry.md")} {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		names := regexp.MustCompile(`loopwright_[a-z_]+`).FindAllString(string(content), -1)
		require.NotEmpty(t, names)
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			harness.Until(t, name+" exists", func() bool { return p.has(t, name+" or "+name+"_count") })
		}
	}
	harness.Until(t, "every rule has been evaluated", func() bool {
		loaded := harness.Do(t, http.MethodGet, string(p)+"/rules", "").Body
		require.NotContains(t, loaded, `"health":"err"`)
		return !strings.Contains(loaded, `"health":"unknown"`)
	})
}
