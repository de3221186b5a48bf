// Package openstacktest serves as much of Keystone, Nova, Neutron, Cinder and Glance as the OpenStack
// driver uses. It is written from their API references, refuses what it does not know, and misbehaves on request.
package openstacktest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"sync"
	"testing"
)

// What every Cloud has. All but ProjectID and ImageID are names.
const (
	Region    = "north"
	Domain    = "Default"
	Project   = "lab"
	ProjectID = "5f0c1d2e3a4b4c5d8e9f0a1b2c3d4e5f"
	Username  = "operator"
	Password  = "test-password"

	ApplicationCredentialID     = "c0ffee"
	ApplicationCredentialSecret = "test-secret"

	Image         = "debian 13"
	ImageID       = "11111111-0000-4000-8000-000000000001"
	Flavor        = "m1.small"
	KeyPair       = "deploy"
	SecurityGroup = "ssh"
	VolumeType    = "fast"
	// Network gives out the addresses that were passed to Start. Pool is the only external network.
	Network       = "private"
	SecondNetwork = "storage"
	Pool          = "public"
	// Cinder has ZoneA, but not ZoneB.
	ZoneA = "zone-a"
	ZoneB = "zone-b"
)

// Cloud is one project. Its methods may be called while it serves.
type Cloud struct {
	// AuthURL is Keystone's.
	AuthURL string

	t   testing.TB
	url string

	mu       sync.Mutex
	settings Settings
	tokens   map[string]bool
	calls    map[Route]int
	mishaps  map[Route][]mishap
	// addresses is what each network has to give, by its id.
	addresses map[string][]string
	// These are in the order of their making.
	servers     []*Server
	ports       []*Port
	floatingIPs []*FloatingIP
	volumes     []*Volume
}

// Settings say how the cloud behaves. The zero value of each is a healthy, recent cloud.
type Settings struct {
	// Microversion is Nova's newest, after the "2.". A negative one is a Nova from before microversions.
	Microversion int
	// PageSize caps every list.
	PageSize      int
	IgnoreFilters bool
	SoftDelete    bool
	// Paused holds servers and volumes in the middle of being built, attached or deleted.
	Paused bool
	// BuildFault, if set, is the message with which servers that are asked for now end in ERROR.
	BuildFault string
	// Quota limits "server", "port", "floatingip" and "volume".
	Quota map[string]int
	// NoCinder leaves Cinder out of the catalog.
	NoCinder bool
}

// Start serves a new cloud until the test ends. Ports on Network get the lowest free one
// of the addresses, which must all be 127.x.y.z. With none given, it has 127.0.6.1 to 250.
func Start(t testing.TB, addresses ...string) *Cloud {
	t.Helper()
	c := &Cloud{
		t: t, tokens: map[string]bool{}, calls: map[Route]int{}, mishaps: map[Route][]mishap{},
		addresses: map[string][]string{networkID: loopbackRange(6), secondNetworkID: loopbackRange(7), poolID: loopbackRange(8)},
	}
	if len(addresses) > 0 {
		c.setAddresses(networkID, addresses)
	}
	mux := http.NewServeMux()
	for route, handle := range c.routes() {
		mux.Handle(string(route), c.serve(route, handle))
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("openstacktest does not serve %s %s", r.Method, r.URL)
		http.NotFound(w, r)
	})
	server := httptest.NewUnstartedServer(mux)
	c.url = "http://" + server.Listener.Addr().String()
	c.AuthURL = c.url + "/identity/v3"
	server.Start()
	t.Cleanup(server.Close)
	return c
}

// SetFloatingAddresses replaces those of Pool, which are 127.0.8.1 to 250.
func (c *Cloud) SetFloatingAddresses(addresses ...string) {
	c.t.Helper()
	c.setAddresses(poolID, addresses)
}

func (c *Cloud) setAddresses(network string, addresses []string) {
	c.t.Helper()
	for _, address := range addresses {
		if parsed, err := netip.ParseAddr(address); err != nil || !parsed.Is4() || !parsed.IsLoopback() {
			c.t.Fatalf("openstacktest gives out only addresses of the form 127.x.y.z, not %q", address)
		}
	}
	defer c.lock()()
	c.addresses[network] = slices.Clone(addresses)
}

func loopbackRange(third int) (addresses []string) {
	for i := range 250 {
		addresses = append(addresses, fmt.Sprintf("127.0.%d.%d", third, i+1))
	}
	return addresses
}

// lock also lets the work happen that has come due.
func (c *Cloud) lock() (unlock func()) {
	c.mu.Lock()
	if !c.settings.Paused {
		c.advanceServers()
		c.advanceVolumes()
	}
	return c.mu.Unlock
}

// Set changes the settings.
func (c *Cloud) Set(change func(*Settings)) {
	defer c.lock()()
	change(&c.settings)
}

// State is a copy of what exists, the oldest first. Soft-deleted servers are in it.
type State struct {
	Servers     []Server
	Ports       []Port
	FloatingIPs []FloatingIP
	Volumes     []Volume
}

// State returns what exists now.
func (c *Cloud) State() State {
	defer c.lock()()
	return State{copies(c.servers), copies(c.ports), copies(c.floatingIPs), copies(c.volumes)}
}

// Objects names all that exists, as "server ID", "port ID", "floatingip ID" and "volume ID". Soft-deleted servers are left out.
func (c *Cloud) Objects() []string {
	defer c.lock()()
	return slices.Concat(names("server", c.listedServers()), names("port", c.ports), names("floatingip", c.floatingIPs), names("volume", c.volumes))
}

// ChangeServer edits a server, as another user or a failure would.
func (c *Cloud) ChangeServer(id string, change func(*Server)) { edit(c, &c.servers, id, change) }

// ChangeFloatingIP edits a floating IP.
func (c *Cloud) ChangeFloatingIP(id string, change func(*FloatingIP)) {
	edit(c, &c.floatingIPs, id, change)
}

// ChangePort edits a port.
func (c *Cloud) ChangePort(id string, change func(*Port)) { edit(c, &c.ports, id, change) }

// ChangeVolume edits a volume.
func (c *Cloud) ChangeVolume(id string, change func(*Volume)) { edit(c, &c.volumes, id, change) }

// Remove makes any object vanish at once. What was attached to it stays, detached.
func (c *Cloud) Remove(id string) {
	defer c.lock()()
	c.destroyServer(id)
	c.destroyPort(id)
	drop(&c.floatingIPs, id)
	drop(&c.volumes, id)
}
