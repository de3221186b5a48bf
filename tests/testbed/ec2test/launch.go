package ec2test

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
)

// instance is what moto does not know of one.
type instance struct {
	id string
	// parameters and launch are the request that made it, and the reply.
	parameters string
	launch     *node
	tags       map[string]string
	// address is shown in place of motoAddress, which moto never gives out twice.
	address, motoAddress string
	lingering, ended     bool
	reason               string
}

func (b *backend) zone(params url.Values) string {
	return cmp.Or(b.zones[params.Get("SubnetId")], params.Get("Placement.AvailabilityZone"))
}

func (b *backend) launch(params url.Values) reply {
	const action = "RunInstances"
	// A token counts per zone, if the launch names one.
	token, parameters := b.zone(params)+"/"+params.Get("ClientToken"), params.Encode()
	switch earlier := b.tokens[token]; {
	case earlier == nil:
	case earlier.parameters != parameters:
		return refusal(action, "IdempotentParameterMismatch")
	case earlier.ended:
		return refusal(action, "IdempotentInstanceTerminated")
	default:
		return reply{status: http.StatusOK, body: earlier.launch, repeated: true}
	}
	switch {
	case len(params.Get("ClientToken")) > 64:
		return failure(action, "InvalidParameterValue", "a client token has at most 64 characters")
	case params.Get("MaxCount") != "1" || params.Has("NetworkInterface.1.DeviceIndex"):
		return failure(action, "InvalidParameterValue", "ec2test launches one instance at a time, with the default interface")
	case b.pooled && len(b.free) == 0:
		return refusal(action, "InsufficientFreeAddressesInSubnet")
	}
	if !b.placeOnLoopback(params) {
		return refusal(action, "Unsupported")
	}
	result := b.forward(params)
	if !result.ok() {
		return result
	}

	i := &instance{
		id: result.body.text("instanceId"), parameters: parameters, launch: result.body,
		tags: launchTags(params, "instance"), motoAddress: result.body.text("privateIpAddress"),
	}
	i.address = i.motoAddress
	if b.pooled {
		i.address, b.free = b.free[0], b.free[1:]
	}
	i.mend(result.body.find("instancesSet").Children[0])
	b.instances[i.id] = i
	if params.Has("ClientToken") {
		b.tokens[token] = i
	}
	b.tag(result.body.text("networkInterfaceId"), launchTags(params, "network-interface"))
	return result
}

// placeOnLoopback moves a launch to one of our subnets, as those of moto's default VPC have real
// addresses. It spells out the interface, which moto would not otherwise delete with the instance.
func (b *backend) placeOnLoopback(params url.Values) bool {
	zone := cmp.Or(b.zone(params), ZoneA)
	for subnet := range b.zones {
		if b.zones[subnet] == zone {
			params.Del("SubnetId")
			params.Set("NetworkInterface.1.SubnetId", subnet)
			params.Set("NetworkInterface.1.DeviceIndex", "0")
			params.Set("NetworkInterface.1.DeleteOnTermination", "true")
			return true
		}
	}
	return false
}

func launchTags(params url.Values, kind string) map[string]string {
	specification := fmt.Sprint("TagSpecification.", 1+slices.Index(numbered(params, "TagSpecification.%d.ResourceType"), kind))
	tags := map[string]string{}
	for i, key := range numbered(params, specification+".Tag.%d.Key") {
		tags[key] = params.Get(fmt.Sprintf("%s.Tag.%d.Value", specification, i+1))
	}
	return tags
}

// tag is for interfaces, which moto leaves out when it tags at launch.
func (b *backend) tag(id string, tags map[string]string) {
	params, n := form("CreateTags", "ResourceId.1", id), 0
	for key, value := range tags {
		n++
		params.Set(fmt.Sprintf("Tag.%d.Key", n), key)
		params.Set(fmt.Sprintf("Tag.%d.Value", n), value)
	}
	if n > 0 {
		b.forward(params)
	}
}
