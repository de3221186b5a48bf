package openstack

import (
	"context"
	"fmt"
	"slices"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/cloud/internal/pace"
	"github.com/loopwright/loopwright/internal/fault"
)

// Finish attaches the volumes and adds the floating IP. It deletes whatever a repeated call has made twice.
func (d *Driver) Finish(ctx context.Context, request cloud.Request, cloudID string) error {
	s, err := d.session(ctx)
	if err != nil {
		return err
	}
	kept, err := s.server(ctx, cloudID)
	if err != nil {
		return err
	}
	if kept.gone() || !matches(s.machineIn(kept.Metadata), request.ID) {
		return fault.Permanentf("machine %s has no server %s", request.ID, cloudID)
	}
	found, err := s.search(ctx, request.ID)
	if err != nil {
		return err
	}
	if err := s.deleteServers(ctx, slices.DeleteFunc(found, withID(cloudID))...); err != nil {
		return err
	}

	inUse, err := s.attachVolumes(ctx, request, cloudID)
	if err != nil {
		return err
	}
	ports, err := s.ports(ctx, request.ID)
	if err != nil {
		return err
	}
	ports = where(ports, func(p port) bool { return p.Server == cloudID })
	if len(ports) == 0 {
		return fmt.Errorf("server %s has none of the ports that were made for it", cloudID)
	}
	for _, p := range ports {
		inUse = append(inUse, p.ID)
	}
	if request.Template.PublicAddress {
		id, err := s.makeFloatingIP(ctx, request, ports[0])
		if err != nil {
			return err
		}
		inUse = append(inUse, id)
	}
	return s.removeParts(ctx, request.ID, cloudID, inUse)
}

// makeFloatingIP allocates, labels and associates in one call. Neutron refuses a second for the same port.
func (s *session) makeFloatingIP(ctx context.Context, request cloud.Request, to port) (id string, err error) {
	type newFloatingIP struct {
		Description string `json:"description"`
		Pool        string `json:"floating_network_id"`
		Port        string `json:"port_id"`
		Fixed       string `json:"fixed_ip_address,omitempty"`
	}
	err = pace.Converge(ctx, func() (string, error) {
		existing, err := s.floatingIPs(ctx, request.ID)
		if err != nil {
			return "", err
		}
		if i := slices.IndexFunc(existing, func(f floatingIP) bool { return f.Port == to.ID }); i >= 0 {
			id = existing[i].ID
			return "", nil
		}
		pool, err := s.pool(ctx, request.Template.AddressPool)
		if err != nil {
			return "", fmt.Errorf("address_pool: %w", err)
		}
		body := map[string]newFloatingIP{"floatingip": {s.description(request.ID), pool, to.ID, to.address()}}
		if id, err = s.neutron.create(ctx, "floatingips", "floatingip", body); busy(err) {
			return "the floating IP that port " + to.ID + " already has to show as this machine's", nil
		}
		return "", err
	})
	return id, err
}
