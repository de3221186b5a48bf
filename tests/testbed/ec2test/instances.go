package ec2test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

func (b *backend) terminate(params url.Values) reply {
	ids := numbered(params, "InstanceId.%d")
	if len(ids) != 1 {
		return failure("TerminateInstances", "InvalidParameterValue", "ec2test terminates one instance at a time")
	}
	i := b.instances[ids[0]]
	if i != nil && (i.ended || i.lingering) { // moto would fail on the interface that it has deleted
		return terminating(i.id)
	}
	result := b.forward(params)
	if result.ok() && i != nil {
		i.ended = true
		if b.pooled {
			b.free = append(b.free, i.address)
		}
	}
	return result
}

func terminating(id string) reply {
	return reply{status: http.StatusOK, body: element("TerminateInstancesResponse",
		element("instancesSet", element("item", leaf("instanceId", id))))}
}

func (b *backend) linger(id string) reply {
	b.mu.Lock()
	defer b.mu.Unlock()
	i := b.instances[id]
	if i == nil {
		return refusal("TerminateInstances", "InvalidInstanceID.NotFound")
	}
	i.lingering = !i.ended
	return terminating(id)
}

func (b *backend) endLingering(id string) { b.abort(id, "") }

// abort terminates an instance at once, for a reason other than the user's wish if one is given.
func (b *backend) abort(id, reason string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if i := b.instances[id]; i != nil && !i.ended {
		i.lingering, i.reason = false, reason
		b.terminate(form("TerminateInstances", "InstanceId.1", id))
	}
}

func (b *backend) describe(params url.Values) reply {
	if !params.Has("InstanceId.1") {
		params = b.narrowed(params)
		params.Set("MaxResults", "1000000") // the proxy does the paging
	}
	result := b.forward(params)
	for _, reservation := range result.body.find("reservationSet").Children {
		for _, item := range reservation.find("instancesSet").Children {
			if i := b.instances[item.text("instanceId")]; i != nil {
				i.mend(item)
			}
		}
	}
	return result
}

// narrowed puts a first filter before filters on tags, which leaves out the terminated instances that cannot
// match. moto reads every tag of the account for each instance that it tests, and forgets no instance.
func (b *backend) narrowed(params url.Values) url.Values {
	wanted, onlyLive := map[string]string{}, false
	for n, name := range numbered(params, "Filter.%d.Name") {
		values := strings.Join(numbered(params, fmt.Sprintf("Filter.%d.Value.%%d", n+1)), "*")
		if key, ok := strings.CutPrefix(name, "tag:"); ok && !strings.ContainsAny(values, `*?\`) {
			wanted[key] = values
		}
		if name == "instance-id" {
			return params
		}
		onlyLive = onlyLive || (name == "instance-state-name" && !strings.Contains(values, "terminated"))
	}
	if len(wanted) == 0 {
		return params
	}
	narrow := form("DescribeInstances", "Filter.1.Name", "instance-id", "Filter.1.Value.1", "none")
	n := 1
	for _, i := range b.instances {
		if !i.ended || (!onlyLive && i.has(wanted)) {
			n++
			narrow.Set(fmt.Sprint("Filter.1.Value.", n), i.id)
		}
	}
	for key, values := range params {
		var position int
		var rest string
		if _, err := fmt.Sscanf(key, "Filter.%d.%s", &position, &rest); err == nil {
			narrow[fmt.Sprintf("Filter.%d.%s", position+1, rest)] = values
		}
	}
	return narrow
}

func (i *instance) has(tags map[string]string) bool {
	for key, value := range tags {
		if i.tags[key] != value {
			return false
		}
	}
	return true
}

// mend corrects moto's description of the instance.
func (i *instance) mend(item *node) {
	item.walk(func(n *node) {
		if n.Text == i.motoAddress {
			n.Text = i.address
		}
	})
	if i.lingering {
		item.set(element("instanceState", leaf("code", "32"), leaf("name", "shutting-down")))
	}
	if i.reason != "" {
		code, _, _ := strings.Cut(i.reason, ":")
		item.set(element("stateReason", leaf("code", code), leaf("message", i.reason)))
	}
}
