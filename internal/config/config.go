// Package config reads the configuration file. Every key is optional, and
// docs/configuration.md describes each.
package config

import (
	"time"
)

// Config is the whole configuration. A nil section means that the built-in system serves.
type Config struct {
	API           API              `yaml:"api"`
	TLS           *TLS             `yaml:"tls"`
	Auth          *Auth            `yaml:"auth"`
	Database      *Database        `yaml:"database"`
	Temporal      *Temporal        `yaml:"temporal"`
	Workers       Workers          `yaml:"workers"`
	Telemetry     Telemetry        `yaml:"telemetry"`
	ConfigBinding Binding          `yaml:"config_binding"`
	Inventory     *Endpoint        `yaml:"inventory"`
	Policy        Policy           `yaml:"policy"`
	Consul        *Consul          `yaml:"consul"`
	Kubernetes    *Kubernetes      `yaml:"kubernetes"`
	Docker        Docker           `yaml:"docker"`
	Volumes       Volumes          `yaml:"volumes"`
	DMaaP         *DMaaP           `yaml:"dmaap"`
	Postgres      Postgres         `yaml:"postgres"`
	Controllers   []Endpoint       `yaml:"controllers"`
	Homing        Homing           `yaml:"homing"`
	Secrets       Secrets          `yaml:"secrets"`
	Process       Process          `yaml:"process"`
	Clouds        map[string]Cloud `yaml:"clouds"`
	Machines      Machines         `yaml:"machines"`
	Operations    Operations       `yaml:"operations"`
	Drift         Drift            `yaml:"drift"`
}

// API says under which names the listeners are reached.
type API struct {
	PublicURL    string   `yaml:"public_url"`
	AllowedHosts []string `yaml:"allowed_hosts"`
}

// Endpoint is another system's HTTP API.
type Endpoint struct {
	URL        string            `yaml:"url"`
	Username   string            `yaml:"username"`
	Password   string            `yaml:"password"`
	Headers    map[string]string `yaml:"headers"`
	Connection `yaml:",inline"`
}

// Connection says whom to trust, which certificate to show, and how long a call may take.
type Connection struct {
	CAFile   string `yaml:"ca_file"`
	CertFile string `yaml:"cert_file"`
	KeyFile  string `yaml:"key_file"`
	// Timeout is operations.call_timeout unless set.
	Timeout time.Duration `yaml:"timeout"`
}

// Consul holds components' configuration.
type Consul struct {
	Address       string `yaml:"address"`
	Token         string `yaml:"token"`
	ComponentHost string `yaml:"component_host"`
	Connection    `yaml:",inline"`
}

// Volumes limits what blueprints may mount.
type Volumes struct {
	AllowedHostPaths []string `yaml:"allowed_host_paths"`
}

// Operations bounds how long and how often things are tried.
type Operations struct {
	InstallTimeout time.Duration `yaml:"install_timeout"`
	MaxWait        time.Duration `yaml:"max_wait"`
	StartGrace     time.Duration `yaml:"start_grace"`
	Attempts       int32         `yaml:"attempts"`
	CallTimeout    time.Duration `yaml:"call_timeout"`
	VisibilityLag  time.Duration `yaml:"visibility_lag"`
	// Retention is how long a finished operation keeps its events; 0 is for ever.
	Retention time.Duration `yaml:"retention"`
	// Moved maps the recorded name of a system to its present one.
	Moved map[string]string `yaml:"moved"`
}

// Default is the configuration of a server that was given none.
func Default() Config {
	return Config{ConfigBinding: Binding{Announce: true}, Workers: defaultWorkers(), Policy: defaultPolicy(), Machines: defaultMachines(), Drift: defaultDrift(), Operations: Operations{
		InstallTimeout: time.Hour,
		MaxWait:        30 * time.Minute,
		StartGrace:     30 * time.Second,
		Attempts:       24, // about five minutes
		CallTimeout:    15 * time.Second,
		VisibilityLag:  5 * time.Second,
		Retention:      90 * 24 * time.Hour,
	}}
}
