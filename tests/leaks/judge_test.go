package leaks_test

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/tests/testbed/ec2test"
)

// holding is what a cloud has under one machine's label.
type holding struct {
	Instances                      []string
	Volumes, Interfaces, Addresses int
}

// holdings asks moto for all that an account has. What has no label is under "".
// Elastic IPs that are not in use are returned apart, as the machines whose label they have.
func holdings(t *testing.T, c *ec2test.Cloud) (held map[string]holding, spares []string) {
	held = map[string]holding{}
	change := func(id string, apply func(*holding)) {
		h := held[id]
		apply(&h)
		held[id] = h
	}
	for _, instance := range c.Instances() {
		change(instance.Tags[cloud.MachineLabel], func(h *holding) { h.Instances = append(h.Instances, instance.ID) })
	}
	volumes, err := c.Client.DescribeVolumes(t.Context(), nil)
	require.NoError(t, err)
	for _, volume := range volumes.Volumes {
		change(owner(volume.Tags), func(h *holding) { h.Volumes++ })
	}
	interfaces, err := c.Client.DescribeNetworkInterfaces(t.Context(), nil)
	require.NoError(t, err)
	for _, nic := range interfaces.NetworkInterfaces {
		change(owner(nic.TagSet), func(h *holding) { h.Interfaces++ })
	}
	addresses, err := c.Client.DescribeAddresses(t.Context(), nil)
	require.NoError(t, err)
	for _, address := range addresses.Addresses {
		if aws.ToString(address.InstanceId) == "" {
			spares = append(spares, owner(address.Tags))
		} else {
			change(owner(address.Tags), func(h *holding) { h.Addresses++ })
		}
	}
	return held, spares
}

func owner(tags []types.Tag) string {
	for _, tag := range tags {
		if *tag.Key == cloud.MachineLabel {
			return *tag.Value
		}
	}
	return ""
}

// judge requires that just these places have a machine, that it is ready, and that the clouds hold those machines and nothing else.
func (s *site) judge(places ...place) (spareAddresses int) {
	s.t.Helper()
	recorded := map[string]machine{}
	for _, m := range s.machines("") {
		assert.Equal(s.t, "ready", m.State, "%+v", m)
		recorded[m.Node] = m
	}
	assert.Len(s.t, recorded, len(places), "machines on record")
	for i, c := range s.clouds {
		wanted := map[string]holding{}
		for _, p := range places {
			if m := recorded[p.node]; p.cloud == i {
				h := holding{Instances: []string{m.CloudID}, Volumes: p.volumes, Interfaces: 1}
				if p.elasticIP {
					h.Addresses = 1
				}
				wanted[m.ID] = h
			}
		}
		c.Settle()
		held, spares := holdings(s.t, c)
		assert.Equal(s.t, wanted, held, "what %s holds", cloudName(i))
		// AllocateAddress has no client token. One that lands after its retry stays with its machine, and goes with it.
		for _, id := range spares {
			assert.Equal(s.t, 1, wanted[id].Addresses, "%s has a spare address of machine %q", cloudName(i), id)
		}
		spareAddresses += len(spares)
	}
	return spareAddresses
}

// doorman sees each launch as it reaches a cloud, and fails the test unless the place's earlier instances are terminated.
type doorman struct {
	t     *testing.T
	cloud *ec2test.Cloud
	tally *tally
	// attempts holds the machines that were launched for each place, in order.
	attempts map[string][]string
}

const reissued = "launch of a later attempt, checked against the earlier ones"

func (d *doorman) see(call ec2test.Call) {
	if call.Action != "RunInstances" {
		return
	}
	name, id := launchTag(call.Form, "Name"), launchTag(call.Form, cloud.MachineLabel)
	if !slices.Contains(d.attempts[name], id) {
		d.attempts[name] = append(d.attempts[name], id)
	}
	last := len(d.attempts[name]) - 1
	if !assert.Equal(d.t, d.attempts[name][last], id, "%s: an attempt was launched after a later one", name) {
		return
	}
	if last > 0 {
		d.tally.add(reissued)
	}
	for _, earlier := range d.attempts[name][:last] {
		for _, state := range instanceStates(d.t, d.cloud, earlier) {
			assert.Equal(d.t, "terminated", state, "%s: the instance of %s, when %s was launched", name, earlier, id)
		}
	}
}

func launchTag(form url.Values, key string) string {
	for field := range form {
		if tag, isKey := strings.CutSuffix(field, ".Key"); isKey && form.Get(field) == key {
			return form.Get(tag + ".Value")
		}
	}
	return ""
}

// instanceStates has the state of each instance that was ever made for a machine.
func instanceStates(t *testing.T, c *ec2test.Cloud, id string) (states []string) {
	found, err := c.Client.DescribeInstances(context.WithoutCancel(t.Context()), &ec2.DescribeInstancesInput{
		Filters: []types.Filter{{Name: new("tag:" + cloud.MachineLabel), Values: []string{id}}},
	})
	if !assert.NoError(t, err) {
		return nil
	}
	for _, reservation := range found.Reservations {
		for _, instance := range reservation.Instances {
			states = append(states, string(instance.State.Name))
		}
	}
	return states
}
