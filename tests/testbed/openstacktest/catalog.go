package openstacktest

import "net/http"

// These are in every Cloud too, to be refused.
const (
	AmbiguousImage = "rolling"
	QueuedImage    = "half-uploaded"
)

func images() []object {
	return []object{
		{"id": "11111111-0000-4000-8000-000000000002", "name": AmbiguousImage, "status": "active"},
		{"id": "11111111-0000-4000-8000-000000000003", "name": AmbiguousImage, "status": "active"},
		{"id": "11111111-0000-4000-8000-000000000004", "name": QueuedImage, "status": "queued"},
		{"id": ImageID, "name": Image, "status": "active"},
	}
}

func (c *Cloud) listImages(r call) reply { return c.page(r, "images", images(), fieldEquals) }

func showImage(r call) reply {
	for _, image := range images() {
		if image["id"] == r.PathValue("id") {
			return reply{status: http.StatusOK, body: image}
		}
	}
	return r.fail(http.StatusNotFound, "No image found with ID %s", r.PathValue("id"))
}

func (c *Cloud) listFlavors(r call) reply {
	return c.page(r, "flavors", []object{{"id": "1", "name": "m1.tiny"}, {"id": flavorID, "name": Flavor}}, fieldEquals)
}

func showKeyPair(r call) reply {
	if r.PathValue("name") != KeyPair {
		return r.fail(http.StatusNotFound, "Keypair %s not found for user %s", r.PathValue("name"), Username)
	}
	return reply{status: http.StatusOK, body: object{"keypair": object{"name": KeyPair}}}
}

func listZones(names ...string) handler {
	var zones []object
	for _, name := range names {
		zones = append(zones, object{"zoneName": name, "zoneState": object{"available": true}})
	}
	return func(call) reply { return reply{status: http.StatusOK, body: object{"availabilityZoneInfo": zones}} }
}

func listVolumeTypes(call) reply {
	return reply{status: http.StatusOK, body: object{"volume_types": []object{{"id": "44444444-0000-4000-8000-000000000001", "name": VolumeType}}}}
}

func (c *Cloud) listNetworks(r call) reply {
	network := func(id, name, project string) object {
		return object{"id": id, "name": name, "tenant_id": project, "project_id": project, "status": "ACTIVE", "shared": false, "router:external": id == poolID}
	}
	return c.page(r, "networks", []object{
		network(networkID, Network, ProjectID), network(secondNetworkID, SecondNetwork, ProjectID), network(poolID, Pool, otherProjectID),
	}, fieldEquals)
}

// listGroups includes another project's of the same name, as an administrator would see it.
func (c *Cloud) listGroups(r call) reply {
	return c.page(r, "security_groups", []object{
		{"id": "33333333-0000-4000-8000-000000000003", "name": SecurityGroup, "tenant_id": otherProjectID},
		{"id": defaultGroupID, "name": "default", "tenant_id": ProjectID},
		{"id": groupID, "name": SecurityGroup, "tenant_id": ProjectID},
	}, fieldEquals)
}
