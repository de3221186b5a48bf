package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTelemetrySettingsAreChecked(t *testing.T) {
	_, err := load(t, "telemetry: {log_format: json, log_level: debug, traces: {url: 'http://127.0.0.1:4318', sample_ratio: 0}}")
	assert.NoError(t, err)
	for settings, want := range map[string]string{
		"log_format: xml":           "telemetry.log_format must be text or json",
		"log_level: loud":           "telemetry.log_level must be debug, info, warn or error",
		"traces: {sample_ratio: 1}": "telemetry.traces.url",
		"traces: {url: 'http://127.0.0.1', sample_ratio: 10}":   "sample_ratio must be from 0 to 1",
		"traces: {url: 'http://127.0.0.1', sample_ratio: .nan}": "sample_ratio must be from 0 to 1",
	} {
		_, err := load(t, "telemetry: {"+settings+"}")
		assert.ErrorContains(t, err, want, settings)
	}
}
