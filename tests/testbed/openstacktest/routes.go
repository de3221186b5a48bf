package openstacktest

// Route is one call of an API, as a pattern of http.ServeMux.
type Route string

const (
	nova    = "/compute/v2.1"
	neutron = "/network/v2.0"
	cinder  = "/volume/v3/" + ProjectID
	glance  = "/image/v2"
)

// The calls that tests may count or disturb.
const (
	LogIn            Route = "POST /identity/v3/auth/tokens"
	NovaVersion      Route = "GET " + nova + "/{$}"
	CreateServer     Route = "POST " + nova + "/servers"
	ListServers      Route = "GET " + nova + "/servers/detail"
	ShowServer       Route = "GET " + nova + "/servers/{id}"
	DeleteServer     Route = "DELETE " + nova + "/servers/{id}"
	ServerAction     Route = "POST " + nova + "/servers/{id}/action"
	AttachVolume     Route = "POST " + nova + "/servers/{id}/os-volume_attachments"
	CreatePort       Route = "POST " + neutron + "/ports"
	ListPorts        Route = "GET " + neutron + "/ports"
	DeletePort       Route = "DELETE " + neutron + "/ports/{id}"
	CreateFloatingIP Route = "POST " + neutron + "/floatingips"
	ListFloatingIPs  Route = "GET " + neutron + "/floatingips"
	DeleteFloatingIP Route = "DELETE " + neutron + "/floatingips/{id}"
	CreateVolume     Route = "POST " + cinder + "/volumes"
	ListVolumes      Route = "GET " + cinder + "/volumes/detail"
	DeleteVolume     Route = "DELETE " + cinder + "/volumes/{id}"
)

func (c *Cloud) routes() map[Route]handler {
	return map[Route]handler{
		LogIn: c.logIn, NovaVersion: c.novaVersion,

		CreateServer: c.createServer, ListServers: c.listServers, ShowServer: c.showServer,
		DeleteServer: c.onServer(c.deleteServer), ServerAction: c.onServer(c.forceDelete), AttachVolume: c.onServer(c.attachVolume),

		CreatePort: c.createPort, ListPorts: c.listPorts, DeletePort: c.deletePort,
		CreateFloatingIP: c.createFloatingIP, ListFloatingIPs: c.listFloatingIPs, DeleteFloatingIP: c.deleteFloatingIP,
		CreateVolume: c.createVolume, ListVolumes: c.listVolumes, DeleteVolume: c.deleteVolume,

		"GET " + nova + "/flavors":                c.listFlavors,
		"GET " + nova + "/os-keypairs/{name}":     showKeyPair,
		"GET " + nova + "/os-availability-zone":   listZones(ZoneA, ZoneB),
		"GET " + neutron + "/networks":            c.listNetworks,
		"GET " + neutron + "/security-groups":     c.listGroups,
		"GET " + cinder + "/os-availability-zone": listZones(ZoneA),
		"GET " + cinder + "/types":                listVolumeTypes,
		"GET " + glance + "/images":               c.listImages,
		"GET " + glance + "/images/{id}":          showImage,
	}
}
