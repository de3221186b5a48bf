// Package runtime defines what runs components. Each implementation passes
// the suite in drivers/internal/conformance.
package runtime

import (
	"context"
	"time"
)

// Runtime runs components. Every method may be called again after a crash, a
// timeout or a lost reply. Refusals that a retry cannot cure are marked with
// fault.Permanent.
type Runtime interface {
	// Target names the cluster or host, the same after every restart. It makes no call.
	Target() string

	// Check lists why this runtime cannot run the component. It makes no call.
	Check(c Component) []error

	// Start creates whatever part of the component does not exist yet, and
	// does not wait for it. It refuses a name that another owner holds.
	Start(ctx context.Context, c Component) error

	// Await blocks until every replica is ready and returns the host:port
	// addresses that reach the component's first port. Until then it calls
	// report, from one goroutine at a time, whenever the Status changes. After
	// a passing error the caller runs Start and Await again.
	Await(ctx context.Context, c Component, report func(Status)) (addresses []string, err error)

	// Remove deletes all that the owner created, and nothing else. It returns
	// nil only once all of it, replicas included, is gone.
	Remove(ctx context.Context, owner Owner) error
}

// Owner identifies one component for good. Objects carry it as labels.
type Owner struct {
	// ID is 32 hex digits that no other component, past or future, has.
	ID string `json:"id"`
	// Installation is 32 hex digits that stand for this Loopwright's database.
	Installation string `json:"installation"`
	// Deployment, Node and Instance are the user's names, and may hold any text.
	Deployment string `json:"deployment"`
	Node       string `json:"node"`
	Instance   string `json:"instance"`
}

// Component is a program to run.
type Component struct {
	Owner Owner
	// Name is the service component name, under which config binding knows it:
	// up to 63 letters, digits, dots, hyphens and underscores.
	Name string
	// DNSName, if set, is the name that others reach it by, in place of Name.
	DNSName    string
	Image      string
	AlwaysPull bool
	Replicas   int
	// Env holds the blueprint's variables, which override those of Discovery.
	Env map[string]string
	// SecretEnv names those of them whose values must be kept out of sight.
	SecretEnv []string
	Ports     []Port
	Readiness *Probe
	Liveness  *Probe
	// Requests and Limits map a resource, such as "cpu", to a quantity, such as "250m".
	Requests map[string]string
	Limits   map[string]string
	// CertDirectory is where the component expects certificates; "" means the default.
	CertDirectory string
	// Volumes have passed the site's allow-list.
	Volumes []Volume
	// RemoveImage asks that the image be deleted along with the component, where a host keeps images for it.
	RemoveImage bool
	AddOns      AddOns
	// PolicyScript is the program that is run in each replica when the component's policies change, or empty.
	PolicyScript string
}

// Volume is a folder or file to mount. It has either a HostPath or a ConfigMap.
type Volume struct {
	HostPath  string
	ConfigMap string
	MountPath string
	ReadOnly  bool
}

// AddOns is what a component asks of its site. A runtime applies those that the
// site has set up. It passes over the others, except ExternalCertificate, which it refuses.
type AddOns struct {
	// LogDirectory is where the component writes logs for a sidecar to ship, and
	// SidecarLogDirectory where that sees them; "" means the default.
	LogDirectory        string
	SidecarLogDirectory string
	// ServerCertificate asks for a certificate to serve TLS with, in CertDirectory.
	ServerCertificate   bool
	ExternalCertificate *ExternalCertificate
	MSB                 *MSBRegistration
}

// ExternalCertificate is a certificate from an authority outside ONAP.
type ExternalCertificate struct {
	Directory string
	Authority string
	// Type is P12, JKS or PEM.
	Type       string
	CommonName string
	SANs       []string
}

// MSBRegistration announces a component to ONAP's microservices bus.
type MSBRegistration struct {
	Port    string
	Version string
	URLPath string
	TLS     bool
}

// Port is a port that the component listens on.
type Port struct {
	Container int
	// Host, unless 0, is where the port is reached from outside the cluster.
	Host int
	UDP  bool
	IPv6 bool
}

// Probe is a health check: a GET of Path on the first port, or else Command.
type Probe struct {
	Path     string
	HTTPS    bool
	Command  []string
	Interval time.Duration
	Timeout  time.Duration
}

// Status is the state of a component that is not ready yet.
type Status struct {
	// Ready counts the replicas that are.
	Ready int
	// Waiting says what is awaited while nothing is wrong, such as a first passing health check.
	Waiting string
	// Problem is a one-line reason why a replica cannot start. It stays set
	// while a replica keeps failing, also between two tries.
	Problem string
}
