package config

import "slices"

// Telemetry says how to log, and where traces go.
type Telemetry struct {
	// LogFormat is text unless set, and LogLevel info.
	LogFormat string  `yaml:"log_format"`
	LogLevel  string  `yaml:"log_level"`
	Traces    *Traces `yaml:"traces"`
}

// Traces is an OpenTelemetry collector.
type Traces struct {
	Endpoint `yaml:",inline"`
	// SampleRatio is 1 unless set. It applies where the caller has not decided.
	SampleRatio *float64 `yaml:"sample_ratio"`
}

func (p *problems) checkTelemetry(t Telemetry) {
	p.unless(slices.Contains([]string{"", "text", "json"}, t.LogFormat), "telemetry.log_format must be text or json")
	p.unless(slices.Contains([]string{"", "debug", "info", "warn", "error"}, t.LogLevel), "telemetry.log_level must be debug, info, warn or error")
	if t.Traces != nil {
		p.checkEndpoint("telemetry.traces", t.Traces.Endpoint)
		ratio := t.Traces.SampleRatio
		p.unless(ratio == nil || *ratio >= 0 && *ratio <= 1, "telemetry.traces.sample_ratio must be from 0 to 1")
	}
}
