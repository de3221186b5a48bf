package openstacktest

import (
	"net/http"
	"slices"

	"github.com/google/uuid"
)

func renderPort(p *Port) object {
	return object{
		"id": p.ID, "tenant_id": p.Project, "project_id": p.Project, "name": p.Name, "description": p.Description, "network_id": p.Network,
		"device_id": p.Server, "security_groups": p.SecurityGroups, "fixed_ips": []object{{"ip_address": p.Address}},
	}
}

func renderFloatingIP(f *FloatingIP) object {
	return object{
		"id": f.ID, "tenant_id": ProjectID, "project_id": ProjectID, "description": f.Description,
		"floating_network_id": poolID, "floating_ip_address": f.Address, "port_id": nullable(f.Port),
	}
}

func (c *Cloud) listPorts(r call) reply {
	return c.page(r, "ports", newestFirst(c.ports, renderPort), fieldEquals)
}

func (c *Cloud) listFloatingIPs(r call) reply {
	return c.page(r, "floatingips", newestFirst(c.floatingIPs, renderFloatingIP), fieldEquals)
}

// freeAddress is "" if the network has none left.
func (c *Cloud) freeAddress(network string) string {
	for _, address := range c.addresses[network] {
		if !slices.ContainsFunc(c.ports, func(p *Port) bool { return p.Network == network && p.Address == address }) &&
			(network != poolID || !slices.ContainsFunc(c.floatingIPs, func(f *FloatingIP) bool { return f.Address == address })) {
			return address
		}
	}
	return ""
}

func (c *Cloud) createPort(r call) reply {
	var body struct {
		Port struct {
			Name, Description string
			Network           string   `json:"network_id"`
			Groups            []string `json:"security_groups"`
		}
	}
	if err := r.decode(&body); err != nil {
		return r.invalid("%v", err)
	}
	asked := body.Port
	if asked.Groups == nil {
		asked.Groups = []string{defaultGroupID}
	}
	address := c.freeAddress(asked.Network)
	switch {
	case len(asked.Name) > 255 || len(asked.Description) > 255:
		return r.invalid("Invalid input for name or description: it exceeds the maximum length of 255.")
	case asked.Network != networkID && asked.Network != secondNetworkID:
		return neutronError(http.StatusNotFound, "NetworkNotFound", "Network "+asked.Network+" could not be found.")
	case slices.ContainsFunc(asked.Groups, func(id string) bool { return id != groupID && id != defaultGroupID }):
		return neutronError(http.StatusNotFound, "SecurityGroupNotFound", "Security group does not exist")
	case c.overQuota("port", len(c.ports)):
		return neutronError(http.StatusConflict, "OverQuota", "Quota exceeded for resources: ['port'].")
	case address == "":
		return neutronError(http.StatusConflict, "IpAddressGenerationFailure", "No more IP addresses available on network "+asked.Network+".")
	}
	p := &Port{ID: uuid.NewString(), Project: ProjectID, Name: asked.Name, Description: asked.Description, Network: asked.Network, Address: address, SecurityGroups: asked.Groups}
	c.ports = append(c.ports, p)
	return reply{status: http.StatusCreated, body: object{"port": renderPort(p)}}
}

func (c *Cloud) deletePort(r call) reply {
	if byID(c.ports, r.PathValue("id")) == nil {
		return noPort(r.PathValue("id"))
	}
	c.destroyPort(r.PathValue("id"))
	return reply{status: http.StatusNoContent}
}

func noPort(id string) reply {
	return neutronError(http.StatusNotFound, "PortNotFound", "Port "+id+" could not be found.")
}

func (c *Cloud) createFloatingIP(r call) reply {
	var body struct {
		FloatingIP struct {
			Description string
			Pool        string `json:"floating_network_id"`
			Port        string `json:"port_id"`
			Fixed       string `json:"fixed_ip_address"`
		}
	}
	if err := r.decode(&body); err != nil {
		return r.invalid("%v", err)
	}
	asked := body.FloatingIP
	p, address := byID(c.ports, asked.Port), c.freeAddress(poolID)
	switch {
	case asked.Pool != poolID || len(asked.Description) > 255:
		return r.invalid("Bad floatingip request: the network is not external, or the description is too long.")
	case p == nil:
		return noPort(asked.Port)
	case asked.Fixed != "" && asked.Fixed != p.Address:
		return r.invalid("Bad floatingip request: Port %s does not have fixed ip %s.", p.ID, asked.Fixed)
	case p.Network != networkID:
		return neutronError(http.StatusNotFound, "ExternalGatewayForFloatingIPNotFound", "External network "+poolID+" is not reachable from the port's subnet.")
	case slices.ContainsFunc(c.floatingIPs, func(f *FloatingIP) bool { return f.Port == p.ID }):
		return neutronError(http.StatusConflict, "FloatingIPPortAlreadyAssociated", "That fixed IP already has a floating IP on external network "+poolID+".")
	case c.overQuota("floatingip", len(c.floatingIPs)):
		return neutronError(http.StatusConflict, "OverQuota", "Quota exceeded for resources: ['floatingip'].")
	case address == "":
		return neutronError(http.StatusBadRequest, "ExternalIpAddressExhausted", "Unable to find any IP address on external network "+poolID+".")
	}
	f := &FloatingIP{ID: uuid.NewString(), Description: asked.Description, Address: address, Port: p.ID}
	c.floatingIPs = append(c.floatingIPs, f)
	return reply{status: http.StatusCreated, body: object{"floatingip": renderFloatingIP(f)}}
}

func (c *Cloud) deleteFloatingIP(r call) reply {
	if byID(c.floatingIPs, r.PathValue("id")) == nil {
		return neutronError(http.StatusNotFound, "FloatingIPNotFound", "Floating IP "+r.PathValue("id")+" could not be found")
	}
	drop(&c.floatingIPs, r.PathValue("id"))
	return reply{status: http.StatusNoContent}
}
