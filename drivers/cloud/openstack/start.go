package openstack

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/keypairs"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servers"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/internal/fault"
)

// Start makes the ports, the volumes and then the server. OpenStack has no token that makes a
// create safe to repeat, so it looks before each, and afterwards all callers agree on the oldest server.
func (d *Driver) Start(ctx context.Context, request cloud.Request) (string, error) {
	if problems := checkTemplate(request.Template); len(problems) > 0 {
		return "", fault.Permanent(problems[0])
	}
	s, err := d.session(ctx)
	if err != nil {
		return "", err
	}
	found, ports, err := s.earlierWork(ctx, request.ID)
	if err != nil {
		return "", err
	}
	if len(found) > 0 {
		return s.keepOldest(ctx, found), nil
	}

	id, err := s.build(ctx, request, ports, d.options.Customize)
	if err != nil && answer(err).status/100 != 4 {
		return "", err
	}
	// Another call may have got in first, and be the very reason for a refusal.
	if found, _ := s.search(ctx, request.ID); len(found) > 0 {
		return s.keepOldest(ctx, found), nil
	}
	if e := answer(err); e.status == http.StatusConflict && e.mentions("in use") {
		return "", fmt.Errorf("a server that Nova does not show has a port of machine %s: %w", request.ID, e)
	}
	return id, err
}

// earlierWork returns a machine's servers, or else its ports. The ports are made
// first, so only if there are any need it go on to rule out a server in a down cell.
func (s *session) earlierWork(ctx context.Context, id string) ([]server, []port, error) {
	found, err := s.search(ctx, id)
	if err != nil || len(found) > 0 {
		return found, nil, err
	}
	ports, err := s.ports(ctx, id)
	if err != nil || len(ports) == 0 {
		return nil, nil, err
	}
	if found, err = s.survey(ctx, id); len(found) > 0 {
		return found, nil, nil
	}
	return nil, ports, err
}

// keepOldest does not wait for the others to go. Finish and Release do, and report any that will not.
func (s *session) keepOldest(ctx context.Context, found []server) string {
	for _, duplicate := range found[1:] {
		_ = s.askToDelete(ctx, duplicate)
	}
	return found[0].ID
}

func (s *session) build(ctx context.Context, request cloud.Request, ports []port, customize func(*servers.CreateOpts)) (string, error) {
	plan, problems := s.plan(ctx, request.Template)
	if len(problems) > 0 {
		return "", errors.Join(problems...)
	}
	networks, err := s.makePorts(ctx, request, plan, ports)
	if err != nil {
		return "", err
	}
	if _, err := s.makeVolumes(ctx, request); err != nil {
		return "", err
	}

	options := servers.CreateOpts{
		ImageRef: plan.image, FlavorRef: plan.flavor, AvailabilityZone: request.Zone,
		UserData: []byte(request.Template.UserData), Metadata: s.metadata(request.ID, request.Template.Tags),
	}
	if customize != nil {
		customize(&options)
	}
	options.Name, options.Networks, options.Min, options.Max = serverName(request), networks, 0, 0
	options.Metadata = s.metadata(request.ID, options.Metadata)
	if s.microversion >= tagsSince {
		options.Tags = append(options.Tags, machineTag(request.ID))
	}
	// The library would leave text unencoded if it happened to be valid base64.
	options.UserData = base64.StdEncoding.AppendEncode(nil, options.UserData)
	if len(options.UserData) == 0 {
		options.UserData = nil
	}
	body, err := keypairs.CreateOptsExt{CreateOptsBuilder: options, KeyName: request.Template.KeyPair}.ToServerCreateMap()
	if err != nil {
		return "", fault.Permanentf("the server's options are not valid: %w", err)
	}
	return s.nova.create(ctx, "servers", "server", body)
}

// makePorts returns a port on each network. Those that Nova makes by itself would have no labels.
func (s *session) makePorts(ctx context.Context, request cloud.Request, plan plan, existing []port) ([]servers.Network, error) {
	type newPort struct {
		Name        string   `json:"name"`
		Description string   `json:"description"`
		Network     string   `json:"network_id"`
		Groups      []string `json:"security_groups,omitempty"`
	}
	var networks []servers.Network
	for place, network := range plan.networks {
		name := partName(request, place)
		if i := slices.IndexFunc(existing, func(p port) bool { return p.Name == name }); i >= 0 {
			networks = append(networks, servers.Network{Port: existing[i].ID})
			continue
		}
		id, err := s.neutron.create(ctx, "ports", "port", map[string]newPort{"port": {name, s.description(request.ID), network, plan.groups}})
		if err != nil {
			return nil, err
		}
		networks = append(networks, servers.Network{Port: id})
	}
	return networks, nil
}
