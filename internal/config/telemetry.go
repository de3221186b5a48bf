package config

// Telemetry says how to log, and where traces go.
type Telemetry struct {
	LogFormat string  `yaml:"log_format"`
	LogLevel  string  `yaml:"log_level"`
	Traces    *Traces `yaml:"traces"`
}

// Traces is an OpenTelemetry collector.
type Traces struct {
	Endpoint    `yaml:",inline"`
	SampleRatio *float64 `yaml:"sample_ratio"`
}

func (p *problems) checkTelemetry(t Telemetry) {
	if t.Traces != nil {
		p.checkEndpoint("telemetry.traces", t.Traces.Endpoint)
	}
}
