package config

import "time"

// Policy says where policies come from, and how changes reach components.
type Policy struct {
	Engine          *Engine       `yaml:"engine"`
	RemovalGrace    time.Duration `yaml:"removal_grace"`
	CatchUpInterval time.Duration `yaml:"catch_up_interval"`
	ScriptTimeout   time.Duration `yaml:"script_timeout"`
	ScriptAttempts  int           `yaml:"script_attempts"`
}

// The generations of the policy engine's API.
const (
	LegacyAPI   = "legacy"
	DecisionAPI = "decision"
)

// Engine is an ONAP policy engine.
type Engine struct {
	API      string `yaml:"api"`
	Endpoint `yaml:",inline"`
}

func defaultPolicy() Policy {
	return Policy{RemovalGrace: 30 * time.Second, CatchUpInterval: 15 * time.Minute, ScriptTimeout: 30 * time.Second, ScriptAttempts: 5}
}
