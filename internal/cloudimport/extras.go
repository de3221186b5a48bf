package cloudimport

import (
	"slices"

	"github.com/loopwright/loopwright/internal/config"
)

const maxVolumeGiB = 65536

// convertNetworks carries over the management network, which Cloudify gives to every machine. Its services choose the others.
func (c *converter) convertNetworks(networks *section, templates []*template) {
	management := networks.child("management").child("networkConfiguration")
	if name := c.text(management.take("name")); name != "" {
		for _, t := range templates {
			t.out.Networks = slices.Insert(t.out.Networks, 0, name)
		}
		c.warn(management.line, "every template joins the network %s, which must exist under that name: none is made here", name)
	}
	if subnets := management.take("subnets"); !blank(subnets.Value) {
		c.warn(subnets.Line, "subnets is left out: make them in the cloud")
	}
	if floating := management.child("custom").take("associateFloatingIpOnBootstrap"); c.flag(floating, false) {
		c.warn(floating.Line, "%s is left out: set public_address in each template that needs one", floating.Name)
	}
	for _, field := range networks.child("templates").takeAll() {
		c.warn(field.Line, "the network template %s is left out: make the network in the cloud, and add it to the networks of each template that needs it", field.Name)
	}
}

// convertStorage carries over the management volume, the only one that the file ties to a template. Services choose the others.
func (c *converter) convertStorage(storage, configuration *section, templates []*template) {
	management := configuration.take("managementStorageTemplate")
	volumeName, owner := c.literal(management), -1
	if volumeName != "" {
		ownerName := c.literal(configuration.take("managementMachineTemplate"))
		owner = slices.IndexFunc(templates, func(t *template) bool { return t.name == ownerName || ownerName == "" })
	}
	attached := false
	for _, field := range storage.child("templates").takeAll() {
		s := c.open(field)
		volume := config.MachineVolume{Device: c.text(s.take("deviceName")), SizeGiB: c.number(s.take("size"), maxVolumeGiB)}
		s.takeAll() // each warning below covers the rest
		switch {
		case volume.SizeGiB == 0:
			c.warn(field.Line, "the storage template %s is left out: it has no size", field.Name)
		case field.Name == volumeName && owner >= 0:
			templates[owner].out.Volumes, attached = []config.MachineVolume{volume}, true
			c.warn(field.Line, "only the size and device of %s are kept, as a volume of %s: it is not formatted or mounted, and is always deleted with its machine", field.Name, templates[owner].name)
		default:
			c.warn(field.Line, "the storage template %s is left out: for a bare disk that is deleted with its machine, give a template volumes: [{device: %q, size_gib: %d}]", field.Name, volume.Device, volume.SizeGiB)
		}
	}
	if volumeName != "" && !attached {
		c.misfit(management, "the name of a storage template, for a management template that exists")
	}
}
