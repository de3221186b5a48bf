// Package cloud defines what provides machines. Each implementation passes the
// suite in drivers/internal/conformance, and docs/cloud-drivers.md shows how to write one.
//
// A driver never decides to release, retry or time out. The provisioning
// workflow does that for all of them, and asks only that everything a driver
// makes can be found again by the ID under which it was asked for.
package cloud

import (
	"context"
	"errors"
	"time"
)

// Driver is one installation's view of one cloud account. It labels all that it
// makes with the installation and the machine's ID, in the very call that makes
// it, and never touches anything without the installation's label.
//
// Every method may be called again after a crash, a timeout or a lost reply,
// and from several workers at once.
type Driver interface {
	// Target names the account and region, the same after every restart. It holds no credentials.
	Target(ctx context.Context) (string, error)

	// Validate lists what would keep a template from starting, credentials included. It makes nothing.
	Validate(ctx context.Context, template Template) []error

	// Start makes whatever part of the machine does not exist yet, and does not wait
	// for it to boot. It returns the cloud's own id. An error that is marked with
	// fault.Permanent, or that matches ErrNoCapacity or ErrQuota, says that nothing
	// of this call can appear later. What it made before then is left to Release.
	Start(ctx context.Context, request Request) (cloudID string, err error)

	// Find reports on a machine, and makes nothing. One that cannot be seen is Absent.
	Find(ctx context.Context, ref Ref) (Machine, error)

	// Release removes all that has the machine's ID: the machine, any duplicate of
	// it, and its ports, addresses and volumes. It returns nil only once the cloud
	// has confirmed that all it shows of them is gone. ended is true if the machine
	// itself was seen to end, and false if there was no trace of it, which it
	// could also be too early for.
	Release(ctx context.Context, ref Ref) (ended bool, err error)

	// List returns the ID of each machine of which any part exists. If it could not read to the end, it fails.
	List(ctx context.Context) ([]string, error)
}

// Finisher is a Driver with parts that can only be added to a machine that runs.
type Finisher interface {
	// Finish is like a second Start. It is called once Find says Running.
	Finish(ctx context.Context, request Request, cloudID string) error
}

// These refusals pass with time, or with another zone.
var (
	ErrNoCapacity = errors.New("the cloud has no machine to give")
	ErrQuota      = errors.New("the account's quota is used up")
)

// The labels, tags or metadata keys that mark what a driver made.
const (
	InstallationLabel = "loopwright-installation"
	MachineLabel      = "loopwright-machine"
)

// Request asks for one machine. Every call with its ID has the same content.
type Request struct {
	// ID is 32 hex digits that no other machine, past or future, has.
	ID string
	// Name is for people: up to 30 lower-case letters, digits and hyphens. It is not unique.
	Name     string
	Template Template
	// Zone is one of the template's, or "" if that has none.
	Zone string
}

// Ref names a machine.
type Ref struct {
	ID string
	// CloudID is what Start returned, or "" if that is not known.
	CloudID string
}

// State is how a machine stands.
type State string

// Running says nothing of its health. Failed is final, and the machine must still be released.
const (
	Absent  State = "absent"
	Booting State = "booting"
	Running State = "running"
	Failed  State = "failed"
)

// Machine is what a cloud says of a machine.
type Machine struct {
	State State
	// Reason is the cloud's explanation of Failed.
	Reason string
	// The addresses are hosts, without a port. A Running machine has at least one.
	PrivateAddress, PublicAddress string
	// HostID is set for a host that outlives its release. Its pinned host key is then kept under that.
	HostID string
	// Login overrides the template's, field by field.
	Login Login
}

// Login says how to get into a machine.
type Login struct {
	Port     int
	User     string
	Password string
	// PrivateKey is in PEM. HostKeys are in the format of authorized_keys.
	PrivateKey []byte
	HostKeys   []string
	// Directory is where files are uploaded and scripts run.
	Directory string
}

// Template describes a kind of machine. It is stored with each request, so it holds no credentials.
type Template struct {
	Name     string   `json:"name"`
	Image    string   `json:"image,omitempty"`
	Hardware string   `json:"hardware,omitempty"`
	Zones    []string `json:"zones,omitempty"`
	KeyPair  string   `json:"key_pair,omitempty"`
	// SecurityGroups and Networks are names or ids. On EC2 a network is a subnet.
	SecurityGroups []string `json:"security_groups,omitempty"`
	Networks       []string `json:"networks,omitempty"`
	// PublicAddress asks for an address of the machine's own, from AddressPool if the cloud has several.
	PublicAddress bool              `json:"public_address,omitempty"`
	AddressPool   string            `json:"address_pool,omitempty"`
	Volumes       []Volume          `json:"volumes,omitempty"`
	UserData      string            `json:"user_data,omitempty"`
	Tags          map[string]string `json:"tags,omitempty"`
	// Options are for drivers that are not built in.
	Options map[string]string `json:"options,omitempty"`
}

// Volume is a disk that comes and goes with its machine.
type Volume struct {
	Device  string `json:"device,omitempty"`
	SizeGiB int    `json:"size_gib"`
	Type    string `json:"type,omitempty"`
}

// Lagging is a Driver whose cloud may not show at once what it has made.
type Lagging interface {
	// VisibilityLag is how long that can take.
	VisibilityLag() time.Duration
}
