package openstack

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/internal/text"
)

// Find reports on the server with the ref's CloudID, or else on the machine's oldest.
// While a down cell may be hiding that, it fails, for no state would be true.
func (d *Driver) Find(ctx context.Context, ref cloud.Ref) (cloud.Machine, error) {
	s, err := d.session(ctx)
	if err != nil {
		return cloud.Machine{}, err
	}
	v, err := s.serverOf(ctx, ref)
	switch {
	case err != nil:
		return cloud.Machine{}, err
	case !matches(s.machineIn(v.Metadata), ref.ID):
		return cloud.Machine{State: cloud.Absent}, nil
	case v.gone(), v.going():
		return cloud.Machine{State: cloud.Failed, Reason: "the server has been deleted"}, nil
	}
	switch v.Status {
	case "BUILD", "REBUILD", "UNKNOWN":
		return cloud.Machine{State: cloud.Booting}, nil
	case "ERROR":
		return cloud.Machine{State: cloud.Failed, Reason: cmp.Or(text.OneLine(v.Fault.Message, maxMessageLength), "the server is in ERROR")}, nil
	case "SHUTOFF", "SHELVED", "SHELVED_OFFLOADED":
		return cloud.Machine{State: cloud.Failed, Reason: "the server is " + v.Status}, nil
	}
	return s.running(ctx, ref.ID, v.ID)
}

// serverOf returns one without the machine's labels if the machine has none.
func (s *session) serverOf(ctx context.Context, ref cloud.Ref) (server, error) {
	if ref.CloudID != "" {
		return s.server(ctx, ref.CloudID)
	}
	found, err := s.search(ctx, ref.ID)
	if err == nil && len(found) == 0 {
		found, err = s.survey(ctx, ref.ID)
	}
	if len(found) > 0 {
		return found[0], nil
	} else if err != nil {
		return server{}, err
	}
	// An old Nova leaves a down cell out of every list, but a port still names its server.
	ports, err := s.ports(ctx, ref.ID)
	if i := slices.IndexFunc(ports, func(p port) bool { return p.Server != "" }); i >= 0 {
		return s.server(ctx, ports[i].Server)
	}
	return server{}, err
}

// running asks Neutron for the addresses. Nova's copy of them lags, and is in no order.
func (s *session) running(ctx context.Context, id, serverID string) (cloud.Machine, error) {
	ports, portsErr := s.ports(ctx, id)
	floating, err := s.floatingIPs(ctx, id)
	if err := errors.Join(portsErr, err); err != nil {
		return cloud.Machine{}, err
	}
	machine := cloud.Machine{State: cloud.Running}
	for _, p := range ports {
		if p.Server != serverID {
			continue
		}
		machine.PrivateAddress = cmp.Or(machine.PrivateAddress, p.address())
		if i := slices.IndexFunc(floating, func(f floatingIP) bool { return f.Port == p.ID }); i >= 0 {
			machine.PublicAddress = cmp.Or(machine.PublicAddress, floating[i].Address)
		}
	}
	if machine.PrivateAddress == "" {
		return cloud.Machine{State: cloud.Booting}, nil
	}
	return machine, nil
}

// List fails while a cell is down, since it cannot tell whose servers that holds.
func (d *Driver) List(ctx context.Context) ([]string, error) {
	s, err := d.session(ctx)
	if err != nil {
		return nil, err
	}
	servers, err := s.survey(ctx, anyMachine)
	if err != nil {
		return nil, err
	}
	parts, err := s.parts(ctx, anyMachine)
	if err != nil {
		return nil, err
	}
	ids := map[string]bool{}
	for _, v := range servers {
		ids[s.machineIn(v.Metadata)] = true
	}
	for _, f := range parts.floatingIPs {
		ids[s.machineOf(f.described)] = true
	}
	for _, p := range parts.ports {
		ids[s.machineOf(p.described)] = true
	}
	for _, v := range parts.volumes {
		ids[s.machineIn(v.Metadata)] = true
	}
	return slices.Sorted(maps.Keys(ids)), nil
}
