package openstack

import (
	"cmp"
	"context"
	"encoding/json"
	"net/netip"
	"net/url"
	"slices"

	"github.com/loopwright/loopwright/drivers/cloud"
)

type port struct {
	described
	Name     string `json:"name"`
	Server   string `json:"device_id"`
	FixedIPs []struct {
		Address netip.Addr `json:"ip_address"`
	} `json:"fixed_ips"`
}

// address prefers IPv4. It is "" if the port has none.
func (p port) address() (address string) {
	for _, fixed := range p.FixedIPs {
		if fixed.Address.Is4() {
			return fixed.Address.String()
		}
		address = cmp.Or(address, fixed.Address.String())
	}
	return address
}

type floatingIP struct {
	described
	Address string `json:"floating_ip_address"`
	Port    string `json:"port_id"`
}

type volume struct {
	ID          string            `json:"id"`
	Status      string            `json:"status"`
	Metadata    map[string]string `json:"metadata"`
	Attachments []struct {
		Server string `json:"server_id"`
	} `json:"attachments"`
}

// server is the id of the one that the volume is attached to, or "".
func (v volume) server() string {
	if len(v.Attachments) == 0 {
		return ""
	}
	return v.Attachments[0].Server
}

func (s *session) neutronFilter(id string) url.Values {
	filter := url.Values{"tenant_id": {s.project}}
	if id != anyMachine {
		filter.Set("description", s.description(id))
	}
	return filter
}

// ports returns a machine's, in the order of the template's networks.
func (s *session) ports(ctx context.Context, id string) ([]port, error) {
	all, err := list[port](ctx, s.neutron, "ports", s.neutronFilter(id))
	slices.SortFunc(all, func(a, b port) int {
		return cmp.Or(cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	return slices.DeleteFunc(all, func(p port) bool { return !matches(s.machineOf(p.described), id) }), err
}

func (s *session) floatingIPs(ctx context.Context, id string) ([]floatingIP, error) {
	all, err := list[floatingIP](ctx, s.neutron, "floatingips", s.neutronFilter(id))
	if notFound(err) {
		return nil, nil // a cloud without routers has no such collection
	}
	return slices.DeleteFunc(all, func(f floatingIP) bool { return !matches(s.machineOf(f.described), id) }), err
}

func (s *session) volumes(ctx context.Context, id string) ([]volume, error) {
	if !s.cinder.offered() {
		return nil, nil
	}
	wanted := s.metadata(id, nil)
	if id == anyMachine {
		delete(wanted, cloud.MachineLabel)
	}
	filter, err := json.Marshal(wanted)
	if err != nil {
		return nil, err
	}
	all, err := list[volume](ctx, s.cinder, "volumes/detail", url.Values{"metadata": {string(filter)}})
	slices.SortFunc(all, func(a, b volume) int { return cmp.Compare(a.ID, b.ID) })
	return slices.DeleteFunc(all, func(v volume) bool { return !matches(s.machineIn(v.Metadata), id) }), err
}

// parts is all of a machine that can outlast its server.
type parts struct {
	floatingIPs []floatingIP
	ports       []port
	volumes     []volume
}

func (s *session) parts(ctx context.Context, id string) (p parts, err error) {
	if p.floatingIPs, err = s.floatingIPs(ctx, id); err != nil {
		return parts{}, err
	}
	if p.ports, err = s.ports(ctx, id); err != nil {
		return parts{}, err
	}
	if p.volumes, err = s.volumes(ctx, id); err != nil {
		return parts{}, err
	}
	return p, nil
}
