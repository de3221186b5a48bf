package apiserver

import (
	"errors"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/internal/delivery"
)

func TestStatusFollowsAChangeIntoEachReplica(t *testing.T) {
	c := newCourier(t, "")
	const id = "a+b/c"
	c.put(id, `{"n": 1}`)
	c.put("other", `{"n": 1}`)
	c.install("tca", delivery.Subscription{Named: []string{id, "other"}, Script: "/reload"})
	assert.Equal(t, delivery.Unchecked, c.detail(id).State)
	c.look()
	assert.Empty(t, c.reason(id))

	c.put(id, `{"n": 2}`)
	assert.Contains(t, c.reason(id), "yet to be asked")
	c.look()
	assert.Equal(t, "a write is queued", c.reason(id))
	c.write(func(_ delivery.Parcel, r *delivery.Receipt) { r.Err = errors.New("no leader") })
	assert.Contains(t, c.reason(id), "failed: no leader")
	assert.Empty(t, c.reason("other"))

	c.expect(http.StatusAccepted, http.MethodPost, "/api/v1/policy-delivery/catch-up", "")
	assert.True(t, c.overview().CatchUp.Running)
	c.write(func(p delivery.Parcel, r *delivery.Receipt) {
		r.Written, r.Refused = p.Held, &kv.TooLargeError{PolicyID: id}
	})
	assert.Contains(t, c.reason(id), "more than the key-value store takes")

	c.expect(http.StatusForbidden, http.MethodGet, "/catch_up", "", "Sec-Fetch-Site", "cross-site")
	c.expect(http.StatusOK, http.MethodGet, "/catch_up", "")
	c.look()
	c.write()
	assert.Equal(t, "its script is pending", c.reason(id))
	c.runScripts(map[string]error{"r1": nil, "r2": errors.New("exited with 3")}, nil)
	assert.Regexp(t, `failed in 1 of 2 replicas.*r2: exited with 3`, c.reason(id))
	assert.Empty(t, c.reason("other"))
	d := c.detail(id)
	assert.Equal(t, []any{"2", d.Revision, 1, false}, []any{d.Version, d.Components[0].Revision, d.BehindCount, d.LastCatchUp.IsZero()})
	assert.Equal(t, []bool{false, true}, []bool{d.Components[0].Replicas[0].Behind, d.Components[0].Replicas[1].Behind})
	assert.Equal(t, []delivery.Problem{{Kind: "component", Subject: "tca", Problem: "its script failed in r2: exited with 3"}}, c.overview().Problems)

	c.expect(http.StatusOK, http.MethodPost, "/reconfigure", "")
	c.runScripts(map[string]error{"r1": nil, "r2": nil}, nil)
	assert.Empty(t, c.reason(id))

	c.put(id, `{"n": 3}`)
	c.look()
	c.write()
	c.runScripts(nil, errors.New("forbidden"))
	assert.Equal(t, "its replicas could not be listed: forbidden", c.reason(id))
}

func TestPoliciesAndComponentsComeInPages(t *testing.T) {
	c := newCourier(t, "")
	c.put("a", `{"n": 1}`)
	c.put("unused", `{"n": 1}`)
	c.install("early", delivery.Subscription{Named: []string{"a", "later"}})
	c.look()
	c.put("a", `{"n": 2}`)
	c.install("late", delivery.Subscription{Named: []string{"a"}})
	c.look()

	type page struct {
		Policies []delivery.Summary
		Next     string `json:"next_after"`
	}
	first := read[page](c.fixture, "/api/v1/policies?limit=2")
	require.Len(t, first.Policies, 2)
	assert.Equal(t, []any{2, 1, delivery.Absent}, []any{first.Policies[0].ComponentCount, first.Policies[0].BehindCount, first.Policies[1].State})
	unused := c.detail("unused").Summary
	assert.Equal(t, page{Policies: []delivery.Summary{unused}}, read[page](c.fixture, "/api/v1/policies?limit=2&after="+first.Next))
	assert.Equal(t, delivery.Current, unused.State)
	assert.Contains(t, c.Do(http.MethodGet, "/api/v1/policies/unused/revisions", "").Body.String(), `"revision":"`+unused.Revision+`"`)

	assert.Equal(t, "early", read[delivery.Detail](c.fixture, "/api/v1/policies/a?limit=1").Next)
	assert.Equal(t, "of-late", read[delivery.Detail](c.fixture, "/api/v1/policies/a?after=early").Components[0].Deployment)
	assert.Len(t, read[delivery.Detail](c.fixture, "/api/v1/policies/a?behind=true").Components, 1)
	for target, status := range map[string]int{"/nobody": 404, "/nobody/revisions": 404, "?limit=0": 400, "/a?behind=maybe": 400} {
		c.expect(status, http.MethodGet, "/api/v1/policies"+target, "")
	}
}

func TestTieIsShown(t *testing.T) {
	c := newCourier(t, "")
	c.install("tca", delivery.Subscription{Filters: []delivery.Selection{{Filter: policy.Filter{Unique: true}}}})
	for _, id := range []string{"a", "b"} {
		c.put(id, `{"n": 1}`)
		c.look()
		c.write()
	}
	assert.Contains(t, c.reason("a"), "equally well")
	assert.Contains(t, c.reason("b"), "equally well")
	assert.Equal(t, "filter", c.overview().Problems[0].Kind)
}
