package config

import (
	"regexp"
	"time"
)

const maxScriptAttempts = 100

var consumerGroup = regexp.MustCompile(`^([a-zA-Z0-9][a-zA-Z0-9._-]{0,199})?$`)

// Policy says where policies come from, and how changes reach components.
type Policy struct {
	Engine          *Engine        `yaml:"engine"`
	Notifications   *Notifications `yaml:"notifications"`
	RemovalGrace    time.Duration  `yaml:"removal_grace"`
	CatchUpInterval time.Duration  `yaml:"catch_up_interval"`
	ScriptTimeout   time.Duration  `yaml:"script_timeout"`
	ScriptAttempts  int            `yaml:"script_attempts"`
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

// Notifications is where an engine announces changes: the legacy engine's
// websocket, or the Message Router topic that goes with the decision API.
type Notifications struct {
	Endpoint      `yaml:",inline"`
	ConsumerGroup string `yaml:"consumer_group"`
	Disabled      bool   `yaml:"disabled"`
}

func defaultPolicy() Policy {
	return Policy{RemovalGrace: 30 * time.Second, CatchUpInterval: 15 * time.Minute, ScriptTimeout: 30 * time.Second, ScriptAttempts: 5}
}

func (p *problems) checkPolicy(c Policy) {
	p.unless(c.RemovalGrace >= 0, "policy.removal_grace must not be negative")
	p.unless(c.CatchUpInterval >= time.Second, "policy.catch_up_interval must be 1s or more")
	p.unless(c.ScriptTimeout > 0, "policy.script_timeout must be more than 0s")
	p.unless(c.ScriptAttempts >= 1 && c.ScriptAttempts <= maxScriptAttempts, "policy.script_attempts must be from 1 to %d", maxScriptAttempts)
	if c.Engine == nil {
		p.unless(c.Notifications == nil, "policy.notifications needs a policy.engine; remove it to use the built-in store")
		return
	}
	p.unless(c.Engine.API == LegacyAPI || c.Engine.API == DecisionAPI, "policy.engine.api must be %s or %s", LegacyAPI, DecisionAPI)
	p.checkEndpoint("policy.engine", c.Engine.Endpoint)
	if c.Notifications != nil {
		p.checkNotifications(*c.Notifications, c.Engine.API)
	}
}

func (p *problems) checkNotifications(n Notifications, api string) {
	const key = "policy.notifications"
	p.checkCredentials(key, n.Endpoint)
	if api == LegacyAPI {
		p.unless(n.ConsumerGroup == "", "%s.consumer_group is only for api: %s", key, DecisionAPI)
		if n.URL != "" {
			p.checkURLOf(key+".url", n.URL, "ws", "wss", "http", "https")
		}
		return
	}
	p.unless(consumerGroup.MatchString(n.ConsumerGroup),
		"%s.consumer_group must be up to 200 letters, digits, dots, hyphens and underscores, and start with a letter or digit", key)
	if n.URL != "" {
		p.checkURL(key+".url", n.URL)
		return
	}
	unused := n.Username != "" || len(n.Headers) > 0 || n.Connection != Connection{} || n.ConsumerGroup != ""
	p.unless(n.Disabled || !unused, "%s.url must be given, such as http://message-router:3904/events/POLICY-NOTIFICATION", key)
}
