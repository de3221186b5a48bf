package inventory_test

import (
	"fmt"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestTypeAsClientsSeeIt(t *testing.T) {
	c := newClient(t)
	before := time.Now().UnixMilli()
	reply := c.postType(fields{"vnfTypes": nil, "serviceLocations": []string{}, "asdcServiceId": "s", "asdcServiceURL": "http://sdc"})
	added := ok[record](t, reply)

	assert.GreaterOrEqual(t, added.Created, before)
	assert.LessOrEqual(t, added.Created, time.Now().UnixMilli())
	want := fmt.Sprintf(`{"typeId": %[1]q, "typeName": "tca", "typeVersion": 1, "owner": "ops", "application": null, "component": null,
		"blueprintTemplate": "a: b", "vnfTypes": [], "serviceIds": null, "serviceLocations": [],
		"asdcServiceId": "s", "asdcResourceId": null, "asdcServiceURL": null, "created": %[2]d, "deactivated": null,
		"selfLink": {"rel": "self", "href": "http://example.com/dcae-service-types/%[1]s"}}`, added.TypeID, added.Created)
	assert.JSONEq(t, want, reply.Body.String())
	assert.JSONEq(t, want, c.Do("GET", added.SelfLink.Href, "").Body.String())
}

func TestPostReplacesTheTypeOfTheSameIdentity(t *testing.T) {
	c := newClient(t)
	identities := []fields{
		{}, {"typeName": "TCA"}, {"typeVersion": 2}, {"asdcServiceId": ""},
		{"asdcServiceId": "x"}, {"asdcResourceId": "x"}, {"asdcServiceId": "x", "asdcResourceId": "x"},
	}
	for _, identity := range identities {
		identity["vnfTypes"] = []string{"old"}
		first := c.addType(identity)
		c.requireBare(c.Do("DELETE", first.SelfLink.Href, ""), 200)

		identity["owner"], identity["vnfTypes"] = "new", nil
		second := c.addType(identity)
		assert.Equal(t, first.SelfLink, second.SelfLink)
		assert.Equal(t, second, ok[record](t, c.Do("GET", first.SelfLink.Href, "")))
	}
	assert.Equal(t, len(identities), c.list(types+"?onlyLatest=false&owner=new").TotalCount)
	assert.Empty(t, c.found(types+"?onlyLatest=false&vnfType=old"))
}

func TestConcurrentPostsMakeOneType(t *testing.T) {
	c := newClient(t)
	var posts sync.WaitGroup
	for range 16 {
		posts.Go(func() { assert.Equal(t, 200, c.postType(nil).Code) })
	}
	posts.Wait()
	assert.Equal(t, 1, c.list(types).TotalCount)
}

func TestTypeInUseCannotBeReplaced(t *testing.T) {
	c := newClient(t)
	id := c.addType(nil).TypeID
	c.addService("loop", id, nil)
	c.requireMessage(c.postType(fields{"owner": "new"}), 409, "DCAE services of type "+id+" are still running: 1")
	assert.Equal(t, "ops", c.found(types))

	c.Do("DELETE", services+"/loop", "")
	assert.Equal(t, id, c.addType(nil).TypeID)
}

func TestDeactivation(t *testing.T) {
	c := newClient(t)
	c.addType(fields{"owner": "v1"})
	newest := c.addType(fields{"owner": "v2", "typeVersion": 2})
	c.addService("loop", newest.TypeID, nil)

	c.requireBare(c.Do("DELETE", newest.SelfLink.Href, ""), 200)
	c.requireBare(c.Do("DELETE", newest.SelfLink.Href, ""), 410)
	assert.NotNil(t, ok[record](t, c.Do("GET", newest.SelfLink.Href, "")).Deactivated)
	assert.Empty(t, c.found(types), "an older blueprint must not take over unasked")
	assert.Equal(t, "v2", c.found(types+"?onlyActive=false"))
	assert.Equal(t, "v1", c.found(types+"?onlyLatest=no"))
	assert.Equal(t, "loop", c.found(services))

	c.requireBare(c.Do("GET", types+"/unknown", ""), 404)
	c.requireMessage(c.Do("DELETE", types+"/unknown", ""), 404, "DCAE service type not found: unknown")
}

func TestLatestIsPerSDCServiceWhenOneIsNamed(t *testing.T) {
	c := newClient(t)
	c.addType(fields{"owner": "a2", "typeVersion": 2, "asdcServiceId": "a", "asdcResourceId": "r"})
	c.addType(fields{"owner": "a1", "typeVersion": 1, "asdcServiceId": "a", "asdcResourceId": "r"})
	c.addType(fields{"owner": "b9", "typeVersion": 9, "asdcServiceId": "b", "asdcResourceId": "r"})
	c.addType(fields{"owner": "c9", "typeVersion": 9, "asdcServiceId": "c", "asdcResourceId": "q"})
	c.addType(fields{"owner": "none"})

	for query, want := range map[string]string{
		"asdcResourceId=r&asdcServiceId=a&typeName=tca": "a2",
		"asdcResourceId=q&asdcServiceId=a&typeName=tca": "",
		"asdcServiceId=a":                  "a2",
		"asdcServiceId=a&onlyLatest=FALSE": "a1 a2",
		"asdcServiceId=none":               "none",
		"typeName=tca&onlyLatest=TRUE":     "c9 b9",
		"owner=a2":                         "",
	} {
		assert.Equal(t, want, c.found(types+"?"+query), query)
	}
}

func TestTypeFilters(t *testing.T) {
	c := newClient(t)
	c.addType(fields{"owner": "any", "typeName": "a", "serviceIds": []string{}, "application": "app"})
	c.addType(fields{"owner": "narrow", "typeName": "b;c", "component": "comp",
		"vnfTypes": []string{"vFW", "vfw", "Éa"}, "serviceIds": []string{"s1"}, "serviceLocations": []string{"east"}})

	for query, want := range map[string]string{
		"unknown=1": "narrow any", "typeName=": "", "typeName=b;c": "narrow", "owner=any": "any", "owner=ANY": "",
		"application=app": "any", "component=comp": "narrow", "application=app&component=comp": "",
		"vnfType=VFW": "narrow", "vnfType=%C3%A9A": "narrow", "vnfType=s1": "",
		"serviceId=s1": "narrow any", "serviceId=S1": "any", "serviceLocation=east": "narrow any", "serviceLocation=west": "any",
	} {
		assert.Equal(t, want, c.found(types+"?"+query), query)
	}
}

func TestOnlyStarIsAWildcard(t *testing.T) {
	c := newClient(t)
	for _, name := range []string{"a_b", "aXb", "a%b", "A_B", `a\b`, "aé"} {
		c.addType(fields{"owner": name, "typeName": name})
	}
	for pattern, want := range map[string]string{
		"a*b": `a\b a%b aXb a_b`, "a_*": "a_b", "*%*": "a%b", `*\*`: `a\b`, "*B": "A_B", "**é": "aé", "a%": "", "*61*": "", "*' OR 1=1 --": "",
	} {
		assert.Equal(t, want, c.found(types+"?typeName="+url.QueryEscape(pattern)), pattern)
	}
}
