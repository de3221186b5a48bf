package byon

import (
	"context"
	"maps"
	"slices"
	"time"
)

// State is how a host stands in the pool.
type State string

// A host is SetAside from a failed probe until one succeeds, and Dirty from its release until it is cleaned.
const (
	Free     State = "free"
	InUse    State = "in_use"
	SetAside State = "set_aside"
	Dirty    State = "dirty"
)

// Host is what an operator is told of a host.
type Host struct {
	// Address is host:port.
	Address string `json:"address"`
	// Templates are those of this cloud that list the host. One that was taken out while held has none.
	Templates []string `json:"templates"`
	State     State    `json:"state"`
	// Holder is the ID of the machine that uses the host or left it dirty. It may be another cloud's.
	Holder  string `json:"holder,omitempty"`
	Problem string `json:"problem,omitempty"`
	// RetryAt is when a host that is set aside takes its turn again.
	RetryAt time.Time `json:"retry_at,omitzero"`
}

// Hosts reports on those that this cloud lists, in their order, and then on any other that it holds.
func (d *Driver) Hosts(ctx context.Context) ([]Host, error) {
	all, err := d.pool.all(ctx)
	if err != nil {
		return nil, err
	}
	var addresses []string
	templates := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(d.templates)) {
		for _, address := range d.templates[name].addresses {
			if templates[address] == nil {
				addresses = append(addresses, address)
			}
			templates[address] = append(templates[address], name)
		}
	}
	for _, address := range slices.Sorted(maps.Keys(all)) {
		if templates[address] == nil && d.pool.ours(all[address]) {
			addresses, templates[address] = append(addresses, address), []string{}
		}
	}
	hosts := make([]Host, len(addresses))
	for i, address := range addresses {
		r := all.of(address)
		hosts[i] = Host{Address: address, Templates: templates[address], State: r.state(), Holder: r.holder, Problem: r.problem}
		if r.state() == SetAside {
			hosts[i].RetryAt = time.UnixMilli(r.retryAt).UTC()
		}
	}
	return hosts, nil
}

func (r record) state() State {
	switch {
	case r.phase == dirty:
		return Dirty
	case r.phase != free:
		return InUse
	case r.failures > 0:
		return SetAside
	}
	return Free
}
