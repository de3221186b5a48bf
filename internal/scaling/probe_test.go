package scaling_test

import (
	"os/exec"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/scaling"
)

func TestBuiltInProbesReadThisHost(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the probes read Linux's /proc")
	}
	for _, metric := range []string{"cpu", "memory", "load"} {
		script, ok := scaling.Rule{Metric: metric}.Probe(false)
		require.True(t, ok)
		output, err := exec.CommandContext(t.Context(), "sh", "-c", script).Output()
		require.NoError(t, err, metric)
		value, err := scaling.ParseReading(string(output))
		require.NoError(t, err, metric)
		assert.GreaterOrEqual(t, value, 0.0, metric)
		if metric != "load" {
			assert.LessOrEqual(t, value, 100.0, metric)
		}
	}
}

func TestWhichMetricsHaveAProbe(t *testing.T) {
	script, ok := scaling.Rule{Metric: "cpu", Command: "echo 1"}.Probe(true)
	assert.True(t, ok)
	assert.Equal(t, "echo 1", script)

	for metric, want := range map[string]bool{"cpu": true, "memory": true, "load": false, "queue": false} {
		_, ok = scaling.Rule{Metric: metric}.Probe(true)
		assert.Equal(t, want, ok, metric)
	}
	_, ok = scaling.Rule{Metric: "queue"}.Probe(false)
	assert.False(t, ok)
}

func TestParseReading(t *testing.T) {
	for line, want := range map[string]float64{"42": 42, "\t0.75\r\n": 0.75, "\ufeff-3": -3, "1e3\u00a0": 1000} {
		value, err := scaling.ParseReading(line)
		assert.NoError(t, err, line)
		assert.InDelta(t, want, value, 0, line)
	}
	for _, line := range []string{"", "NaN", "inf", "-Infinity", "1e999", "42%", "1,5", "1 2"} {
		_, err := scaling.ParseReading(line)
		assert.ErrorContains(t, err, "one finite number", line)
	}
}
