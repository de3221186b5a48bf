package config

import "time"

// The built-in cloud drivers.
const (
	BYONDriver      = "byon"
	LocalDriver     = "local"
	EC2Driver       = "ec2"
	OpenStackDriver = "openstack"
)

// Cloud is an account that provides machines. docs/clouds.md describes each key.
type Cloud struct {
	Driver string `yaml:"driver"`
	// These give ${name} its values, in this order. The environment and the secret store follow.
	Overrides      map[string]string `yaml:"overrides"`
	OverridesFile  string            `yaml:"overrides_file"`
	PropertiesFile string            `yaml:"properties_file"`

	EC2       *EC2       `yaml:"ec2"`
	OpenStack *OpenStack `yaml:"openstack"`
	// Options are for drivers that are not built in.
	Options map[string]string `yaml:"options"`

	// OwnPools gives the cloud pools to itself, so that only their workers need its credentials.
	OwnPools   bool   `yaml:"own_pools"`
	NamePrefix string `yaml:"name_prefix"`
	// VisibilityLag, if set, replaces the driver's own figure.
	VisibilityLag time.Duration              `yaml:"visibility_lag"`
	Templates     map[string]MachineTemplate `yaml:"templates"`
}

// EC2 is an AWS account in one region. Without keys, the SDK's usual sources serve.
type EC2 struct {
	Region          string `yaml:"region"`
	Endpoint        string `yaml:"endpoint"`
	AccessKeyID     string `yaml:"access_key_id"`
	SecretAccessKey string `yaml:"secret_access_key"`
	SessionToken    string `yaml:"session_token"`
	CAFile          string `yaml:"ca_file"`
}

// OpenStack is a project in one region.
type OpenStack struct {
	AuthURL                     string `yaml:"auth_url"`
	Region                      string `yaml:"region"`
	Domain                      string `yaml:"domain"`
	Project                     string `yaml:"project"`
	Username                    string `yaml:"username"`
	Password                    string `yaml:"password"`
	ApplicationCredentialID     string `yaml:"application_credential_id"`
	ApplicationCredentialSecret string `yaml:"application_credential_secret"`
	CAFile                      string `yaml:"ca_file"`
}

// MachineTemplate is a kind of machine: what to ask the cloud for, how to log in, and what to install.
type MachineTemplate struct {
	Image          string            `yaml:"image"`
	Hardware       string            `yaml:"hardware"`
	Zones          []string          `yaml:"zones"`
	KeyPair        string            `yaml:"key_pair"`
	SecurityGroups []string          `yaml:"security_groups"`
	Networks       []string          `yaml:"networks"`
	PublicAddress  bool              `yaml:"public_address"`
	AddressPool    string            `yaml:"address_pool"`
	Volumes        []MachineVolume   `yaml:"volumes"`
	UserData       string            `yaml:"user_data"`
	Tags           map[string]string `yaml:"tags"`
	Options        map[string]string `yaml:"options"`

	// Hosts, and what is cleaned from one on release, are for byon.
	Hosts       []Hosts        `yaml:"hosts"`
	CleanPaths  []string       `yaml:"clean_paths"`
	CleanScript *MachineScript `yaml:"clean_script"`

	SSH SSH `yaml:"ssh"`
	// OS is linux or windows.
	OS string `yaml:"os"`
	// Upload is a folder here, whose content is copied to Directory there.
	Upload       string            `yaml:"upload"`
	Directory    string            `yaml:"directory"`
	Env          map[string]string `yaml:"env"`
	Sudo         bool              `yaml:"sudo"`
	Before       []MachineScript   `yaml:"before"`
	Install      []MachineScript   `yaml:"install"`
	After        []MachineScript   `yaml:"after"`
	Verify       []MachineScript   `yaml:"verify"`
	DockerSocket string            `yaml:"docker_socket"`

	// Timeout bounds one attempt, from the request to the end of Verify. Backoff is the first wait between two.
	Timeout  time.Duration `yaml:"timeout"`
	Attempts int           `yaml:"attempts"`
	Backoff  time.Duration `yaml:"backoff"`
}

// MachineVolume is a disk that comes and goes with its machine.
type MachineVolume struct {
	Device  string `yaml:"device"`
	SizeGiB int    `yaml:"size_gib"`
	Type    string `yaml:"type"`
}

// Hosts is some of a byon pool.
type Hosts struct {
	// Addresses holds hosts, host:port pairs, ranges such as 192.0.2.9-192.0.2.11, and CIDRs.
	Addresses []string `yaml:"addresses"`
	// Login overrides the template's, key by key.
	Login `yaml:",inline"`
}

// Login is the way into a machine.
type Login struct {
	Port     int      `yaml:"port"`
	User     string   `yaml:"user"`
	Password string   `yaml:"password"`
	Key      string   `yaml:"key"`
	KeyFile  string   `yaml:"key_file"`
	HostKeys []string `yaml:"host_keys"`
}

// SSH says how a template's machines are reached.
type SSH struct {
	Login          `yaml:",inline"`
	Passphrase     string `yaml:"passphrase"`
	KnownHostsFile string `yaml:"known_hosts_file"`
	// Address is private or public.
	Address string `yaml:"address"`
}

// MachineScript has either the text of a script, or the path of an uploaded one.
type MachineScript struct {
	Inline string `yaml:"inline"`
	Path   string `yaml:"path"`
	// Sudo, if set, overrides the template's.
	Sudo *bool `yaml:"sudo"`
}

// Machines says how machines are looked after, in every cloud.
type Machines struct {
	// WatchInterval is how often health is checked and metrics are sampled.
	WatchInterval time.Duration `yaml:"watch_interval"`
	DeadAfter     time.Duration `yaml:"dead_after"`
	SweepInterval time.Duration `yaml:"sweep_interval"`
	SweepGrace    time.Duration `yaml:"sweep_grace"`
}

func defaultMachines() Machines {
	return Machines{WatchInterval: 30 * time.Second, DeadAfter: 3 * time.Minute, SweepInterval: 2 * time.Minute, SweepGrace: 5 * time.Minute}
}
