package policy

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/internal/delivery"
)

// deployed is what a policy handler compares its engine's policies with.
type deployed struct {
	receipt
	Ended    time.Time                 `json:"ended"`
	Status   int                       `json:"status"`
	Message  string                    `json:"message"`
	Policies map[string]deployedPolicy `json:"policies"`
	Filters  map[string]deployedFilter `json:"policy_filters"`
}

type deployedPolicy struct {
	ID       string          `json:"policy_id"`
	Versions map[string]bool `json:"policy_versions"`
	// Pending has the handler send the policy even if its version is the one that is held.
	Pending bool `json:"pending_update"`
	user
}

type deployedFilter struct {
	ID     string        `json:"policy_filter_id"`
	Filter policy.Filter `json:"policy_filter"`
	// Pending is false, since a filter never changes.
	Pending bool `json:"pending_update"`
	user
}

type user struct {
	Component  string `json:"component_id,omitempty"`
	Deployment string `json:"deployment_id,omitempty"`
}

func describeDemand(r receipt, demand delivery.Demand) deployed {
	d := deployed{
		receipt: r, Ended: time.Now().UTC(), Status: http.StatusOK,
		Message:  fmt.Sprintf("components follow %d policies and %d filters", len(demand.Policies), len(demand.Filters)),
		Policies: map[string]deployedPolicy{}, Filters: map[string]deployedFilter{},
	}
	for id, usage := range demand.Policies {
		d.Policies[id] = deployedPolicy{ID: id, Versions: versionSet(slices.Collect(maps.Values(usage.Versions))...), Pending: usage.Pending}
	}
	for id, filter := range demand.Filters {
		// An empty name matches everything here, but nothing in a policy handler.
		filter.PolicyName = cmp.Or(filter.PolicyName, ".*")
		d.Filters[id] = deployedFilter{ID: id, Filter: filter}
	}
	return d
}

func versionSet(versions ...string) map[string]bool {
	set := map[string]bool{}
	for _, version := range versions {
		set[version] = true
	}
	delete(set, "")
	return set
}

func (a api) deployed(c *gin.Context) error {
	r := a.receive(c)
	demand, err := a.Inbox.Ledger.Demand(c.Request.Context())
	if err != nil {
		return err
	}
	c.JSON(http.StatusOK, describeDemand(r, demand))
	return nil
}

type instanceCounts struct {
	ID         string `json:"node_instance_id"`
	Deployment string `json:"deployment_id"`
	Policies   int    `json:"policies_count"`
	Filters    int    `json:"policy_filters_count"`
}

// instance has no runtime properties, which could hold secrets.
type instance struct {
	ID         string `json:"id"`
	Deployment string `json:"deployment_id"`
	Node       string `json:"node_id"`
}

func (a api) components(c *gin.Context) error {
	r := a.receive(c)
	subscribers, demand, err := a.Inbox.Ledger.Subscribers(c.Request.Context())
	if err != nil {
		return err
	}
	reply := struct {
		deployed
		Counts       []instanceCounts `json:"node_instance_ids"`
		UsedPolicies []deployedPolicy `json:"component_policies"`
		UsedFilters  []deployedFilter `json:"component_policy_filters"`
		Instances    []instance       `json:"node_instances"`
	}{describeDemand(r, demand), []instanceCounts{}, []deployedPolicy{}, []deployedFilter{}, []instance{}}
	for _, s := range subscribers {
		reply.Counts = append(reply.Counts, instanceCounts{s.Name, s.Deployment, len(s.Versions), len(s.FilterIDs)})
		reply.Instances = append(reply.Instances, instance{s.Name, s.Deployment, s.Node})
		by := user{s.Name, s.Deployment}
		for _, id := range slices.Sorted(maps.Keys(s.Versions)) {
			reply.UsedPolicies = append(reply.UsedPolicies, deployedPolicy{ID: id, Versions: versionSet(s.Versions[id]), Pending: reply.Policies[id].Pending, user: by})
		}
		for _, id := range s.FilterIDs {
			reply.UsedFilters = append(reply.UsedFilters, deployedFilter{ID: id, Filter: reply.Filters[id].Filter, user: by})
		}
	}
	c.JSON(http.StatusOK, reply)
	return nil
}
