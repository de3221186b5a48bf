// Package byon ("bring your own nodes") hands out hosts that already exist.
// The configuration says which there are, and the database who holds each.
package byon

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/internal/database"
)

// Options describe one cloud.
type Options struct {
	Installation string
	// Name tells this cloud's claims from those of other byon clouds, which may list the same hosts.
	Name string
	// Templates holds the hosts of each template, by its name.
	Templates map[string][]Entry
	// Clean, if set, removes from a host what the machine with that ID left there.
	// It must be repeatable, and stop when ctx ends. The template may have left the configuration.
	Clean func(ctx context.Context, template string, machine cloud.Machine, id string) error
}

// Entry is some hosts that share a login.
type Entry struct {
	// Addresses are as for Expand.
	Addresses []string
	// Login.Port is for the addresses that name none. If the template has a port, it must be given here.
	Login cloud.Login
}

// Driver is a cloud.Driver over a pool of hosts. A machine's cloud id is its host:port.
type Driver struct {
	pool      pool
	templates map[string]roster
	clean     func(ctx context.Context, template string, machine cloud.Machine, id string) error
}

var _ cloud.Driver = (*Driver)(nil)

// New expands the addresses.
func New(db *database.DB, options Options) (*Driver, error) {
	if options.Installation == "" {
		return nil, errors.New("the byon driver needs the installation's id")
	}
	d := &Driver{
		pool:      pool{db: db, installation: options.Installation, cloud: options.Name},
		templates: map[string]roster{},
		clean:     options.Clean,
	}
	for _, name := range slices.Sorted(maps.Keys(options.Templates)) {
		var err error
		if d.templates[name], err = newRoster(options.Templates[name]); err != nil {
			return nil, fmt.Errorf("template %s: %w", name, err)
		}
	}
	return d, nil
}

// Target does not depend on the hosts, which may change under running machines.
func (d *Driver) Target(context.Context) (string, error) { return "byon:" + d.pool.cloud, nil }

// Find reads the claim, and does not contact the host.
func (d *Driver) Find(ctx context.Context, ref cloud.Ref) (cloud.Machine, error) {
	held, found, err := d.pool.heldBy(ctx, ref.ID)
	switch {
	case err != nil:
		return cloud.Machine{}, err
	case !found || held.phase == dirty:
		return cloud.Machine{State: cloud.Absent}, nil
	case held.phase == probing:
		return cloud.Machine{State: cloud.Booting}, nil
	}
	return d.machine(held), nil
}

// List includes the last holders of dirty hosts, so that the sweep has those
// cleaned. Taking a host that could not be cleaned out of the configuration ends that.
func (d *Driver) List(ctx context.Context) ([]string, error) {
	records, err := d.pool.all(ctx)
	var ids []string
	for _, r := range records {
		_, configured := d.login(r)
		if retired := r.phase == dirty && r.problem != "" && !configured; d.pool.ours(r) && !retired {
			ids = append(ids, r.holder)
		}
	}
	slices.Sort(ids)
	return ids, err
}

func (d *Driver) machine(held record) cloud.Machine {
	login, _ := d.login(held)
	return MachineAt(held.address, login)
}

// MachineAt describes the host at an address that Expand returned.
func MachineAt(address string, login cloud.Login) cloud.Machine {
	host, port := split(address)
	login.Port = port
	return cloud.Machine{State: cloud.Running, PrivateAddress: host, HostID: address, Login: login}
}

func (d *Driver) login(held record) (login cloud.Login, configured bool) {
	login, configured = d.templates[d.templateOf(held)].logins[held.address]
	return login, configured
}

// templateOf prefers the holder's template, which may have been renamed since, or have lost the host to another.
func (d *Driver) templateOf(held record) string {
	for _, name := range append([]string{held.template}, slices.Sorted(maps.Keys(d.templates))...) {
		if _, listed := d.templates[name].logins[held.address]; listed {
			return name
		}
	}
	return held.template
}

func (d *Driver) hostsOf(template cloud.Template) ([]string, error) {
	addresses := d.templates[template.Name].addresses
	if len(addresses) == 0 {
		return nil, fmt.Errorf("template %s has no hosts: list some under its hosts key", template.Name)
	}
	return addresses, nil
}
