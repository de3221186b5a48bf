package inventory_test

import (
	"fmt"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestServiceAsClientsSeeIt(t *testing.T) {
	c := newClient(t)
	typeID := c.addType(nil).TypeID
	reply := c.putService("a%2Fb+c", typeID, nil)
	added := ok[record](t, reply)

	want := fmt.Sprintf(`{"serviceId": "a/b+c", "created": %[2]d, "modified": %[2]d,
		"selfLink": {"rel": "self", "href": "http://example.com/dcae-services/a%%2Fb+c"},
		"typeLink": {"rel": "type", "href": "http://example.com/dcae-service-types/%[1]s"},
		"vnfId": "fw-1", "vnfLink": null, "vnfType": "vFW", "vnfLocation": "east", "deploymentRef": null,
		"components": [{"componentId": "c-1", "componentLink": null, "created": %[2]d, "modified": %[2]d, "componentType": "collector",
			"componentSource": "DCAEController", "status": null, "location": null, "shareable": 0}]}`, typeID, added.Created)
	assert.JSONEq(t, want, reply.Body.String())
	assert.JSONEq(t, want, c.Do("GET", added.SelfLink.Href, "").Body.String())
}

func waitUntilAfter(t *testing.T, milliseconds int64) {
	require.Eventually(t, func() bool { return time.Now().UnixMilli() > milliseconds }, time.Minute, time.Millisecond)
}

func TestServiceKeepsItsFirstCreationTime(t *testing.T) {
	c := newClient(t)
	typeID := c.addType(nil).TypeID
	first := c.addService("loop", typeID, nil)
	waitUntilAfter(t, first.Created)
	for range 2 {
		c.requireBare(c.Do("DELETE", services+"/loop", ""), 200)
		c.requireMessage(c.Do("GET", services+"/loop", ""), 404, "DCAEService not found: loop")
		c.requireMessage(c.Do("DELETE", services+"/loop", ""), 404, "DCAE service not found: loop")
		assert.Empty(t, c.found(services))

		for range 2 {
			again := c.addService("loop", typeID, nil)
			assert.Equal(t, first.Created, again.Created)
			assert.Greater(t, again.Modified, first.Modified)
		}
	}
}

func TestServiceNeedsAnActiveType(t *testing.T) {
	c := newClient(t)
	deactivated := c.addType(nil)
	c.Do("DELETE", deactivated.SelfLink.Href, "")
	for _, id := range []string{deactivated.TypeID, "unknown"} {
		c.requireMessage(c.putService("loop", id, nil), 422, "DCAE service type does not exist: "+id)
	}
	assert.Empty(t, c.found(services))
}

func TestComponentsAreShared(t *testing.T) {
	c := newClient(t)
	typeID := c.addType(nil).TypeID
	components := func(id string) string { return fmt.Sprint(ok[record](t, c.Do("GET", services+"/"+id, "")).Components) }

	c.addService("a", typeID, fields{"components": []fields{component("y", "old", 0), component("x", "old", 0), component("y", "old", 0)}})
	c.addService("b", typeID, fields{"components": []fields{component("y", "new", 0)}})
	assert.Equal(t, "[{x old} {y new}]", components("a"))

	c.addService("a", typeID, fields{"components": []fields{component("x", "old", 0)}})
	assert.Equal(t, "[{x old}]", components("a"))
	assert.Equal(t, "[{y new}]", components("b"))
}

func TestServiceFilters(t *testing.T) {
	c := newClient(t)
	tca, ves := c.addType(nil).TypeID, c.addType(fields{"typeName": "ves"}).TypeID
	a := c.addService("a", tca, fields{"components": []fields{component("x", "collector", 0), component("y", "db", 1)}})
	waitUntilAfter(t, a.Created)
	b := c.addService("b", ves, fields{"vnfId": "dns-1", "vnfType": "vDNS", "vnfLocation": "west"})
	created := time.UnixMilli(b.Created)

	for _, test := range [][2]string{
		{"", "b a"}, {"typeId=" + ves, "b"}, {"vnfId=fw-1", "a"}, {"vnfType=VdnS", "b"}, {"vnfLocation=west", "b"}, {"vnfLocation=West", ""},
		{"componentType=collector", "b a"}, {"shareable=true", "a"}, {"shareable=false", "b a"},
		{"componentType=db&shareable=true", "a"}, {"componentType=collector&shareable=true", ""},
		{"created=" + created.UTC().Format(time.RFC3339Nano), "a"},
		{"created=" + created.In(time.FixedZone("", 7200)).Format("2006-01-02T15:04:05.000-0700"), "a"},
		{"created=" + url.QueryEscape(created.In(time.FixedZone("", 7200)).Format(time.RFC3339Nano)), "a"},
		{"created=2001-01-01", ""}, {"created=9999", "b a"},
	} {
		assert.Equal(t, test[1], c.found(services+"?"+test[0]), test[0])
	}
	assert.Len(t, c.list(services + "?componentType=db").Items[0].Components, 2)
}

func TestGroups(t *testing.T) {
	c := newClient(t)
	assert.JSONEq(t, `{"propertyName": "type", "propertyValues": []}`, c.Do("GET", "/dcae-services-groupby/type", "").Body.String())

	typeID := c.addType(nil).TypeID
	c.addService("a", typeID, nil)
	c.addService("b", typeID, fields{"vnfLocation": "w&x"})
	c.addService("c", typeID, fields{"vnfLocation": "w&x", "vnfType": "vDNS"})
	for property, want := range map[string]string{
		"type":        "[" + typeID + " 3: c b a]",
		"vnfType":     "[vFW 2: b a vDNS 1: c]",
		"vnfLocation": "[w&x 2: c b east 1: a]",
	} {
		var groups []string
		for _, group := range ok[struct {
			PropertyValues []struct {
				Count                int
				PropertyValue        string
				DCAEServiceQueryLink link
			}
		}](t, c.Do("GET", "/dcae-services-groupby/"+property, "")).PropertyValues {
			assert.Equal(t, "dcae_services", group.DCAEServiceQueryLink.Rel)
			groups = append(groups, fmt.Sprintf("%s %d: %s", group.PropertyValue, group.Count, c.found(group.DCAEServiceQueryLink.Href)))
		}
		assert.Equal(t, want, fmt.Sprint(groups))
	}
	assert.Equal(t, 400, c.Do("GET", "/dcae-services-groupby/vnf_id", "").Code)
}

func TestVendorMediaType(t *testing.T) {
	const vendor = "application/vnd.dcae.inventory.v1+json"
	c := newClient(t)
	body := fmt.Sprintf(`{"typeId": %q, "vnfId": "v", "vnfType": "v", "vnfLocation": "v",
		"components": [{"componentId": "c", "componentType": "c", "componentSource": "c", "shareable": 1}]}`, c.addType(nil).TypeID)
	assert.Equal(t, 200, c.Do("PUT", services+"/loop", body, "Content-Type", vendor).Code)

	for _, target := range []string{types, services, services + "/loop", "/dcae-services-groupby/type"} {
		assert.Equal(t, vendor, c.Do("GET", target, "", "Accept", vendor).Header().Get("Content-Type"))
		for _, accept := range []string{"", "*/*", "text/html", "application/json-seq"} {
			assert.Contains(t, c.Do("GET", target, "", "Accept", accept).Header().Get("Content-Type"), "application/json")
		}
	}
	c.requireMessage(c.Do("GET", services+"/none", "", "Accept", vendor), 404, "DCAEService not found: none")
}
