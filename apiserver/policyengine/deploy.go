package policyengine

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/drivers/policy/builtin"
)

// deployBatch overlooks the groups: a policy is served or it is not.
func (a api) deployBatch(c *gin.Context) error {
	var request struct {
		Groups []struct {
			Subgroups []struct {
				Action   string `json:"action"`
				Policies []struct {
					Name    string  `json:"name"`
					Version version `json:"version"`
				} `json:"policies"`
			} `json:"deploymentSubgroups"`
		} `json:"groups"`
	}
	if err := read(c, &request); err != nil {
		return err
	}
	if request.Groups == nil {
		return badRequest("the request body needs a list of groups")
	}
	var steps []builtin.Step
	for _, group := range request.Groups {
		for _, subgroup := range group.Subgroups {
			if subgroup.Action != "POST" && subgroup.Action != "DELETE" {
				return badRequest("action must be POST, to deploy, or DELETE, to undeploy, not %q", subgroup.Action)
			}
			for _, p := range subgroup.Policies {
				steps = append(steps, builtin.Step{Ref: builtin.Ref{Name: p.Name, Version: string(p.Version)}, Undeploy: subgroup.Action == "DELETE"})
			}
		}
	}
	return a.take(c, steps...)
}

func (a api) deploy(c *gin.Context) error {
	var request struct {
		Policies []struct {
			ID      string  `json:"policy-id"`
			Version version `json:"policy-version"`
		} `json:"policies"`
	}
	if err := read(c, &request); err != nil {
		return err
	}
	if request.Policies == nil {
		return badRequest("the request body needs a list of policies")
	}
	var steps []builtin.Step
	for _, p := range request.Policies {
		steps = append(steps, builtin.Step{Ref: builtin.Ref{Name: p.ID, Version: string(p.Version)}})
	}
	return a.take(c, steps...)
}

func (a api) undeploy(c *gin.Context) error {
	return a.take(c, builtin.Step{Ref: policyInPath(c), Undeploy: true})
}

// take allows no steps at all, which is what a loop without policies sends.
func (a api) take(c *gin.Context, steps ...builtin.Step) error {
	if len(steps) > maxItems {
		return badRequest("the request names %d policies, over the limit of %d", len(steps), maxItems)
	}
	if err := a.store.Deploy(c.Request.Context(), steps...); err != nil {
		return err
	}
	c.JSON(http.StatusOK, struct{}{})
	return nil
}

// deployment counts the store as the one decision point that holds the policy.
type deployment struct {
	ID          string `json:"policy-id"`
	Version     string `json:"policy-version"`
	Type        string `json:"policy-type"`
	TypeVersion string `json:"policy-type-version"`
	Successes   int    `json:"success-count"`
	Failures    int    `json:"failure-count"`
	Incomplete  int    `json:"incomplete-count"`
}

func (a api) getDeployed(c *gin.Context) error {
	ref := policyInPath(c)
	deployed, err := a.store.FindDeployed(c.Request.Context(), ref)
	if err != nil {
		return err
	}
	if len(deployed) == 0 && ref.Name != "" {
		return web.Errorf(http.StatusNotFound, "policy %q is not deployed, or not in that version", ref.Name)
	}
	list := make([]deployment, len(deployed))
	for i, d := range deployed {
		list[i] = deployment{ID: d.Name, Version: d.Version, Type: d.Type.Name, TypeVersion: d.Type.Version, Successes: 1}
	}
	if ref.Version != "" {
		c.PureJSON(http.StatusOK, list[0])
		return nil
	}
	c.PureJSON(http.StatusOK, list)
	return nil
}

// getGroups offers one group for every type, since CLAMP submits a policy only to a group that supports its type.
func (a api) getGroups(c *gin.Context) error {
	types, err := a.store.FindTypes(c.Request.Context(), builtin.Ref{})
	if err != nil {
		return err
	}
	deployed, err := a.store.FindDeployed(c.Request.Context(), builtin.Ref{})
	if err != nil {
		return err
	}
	supported, policies := []builtin.Ref{{Name: "onap.policies.*", Version: firstVersion}}, []builtin.Ref{}
	for _, t := range types {
		supported = append(supported, t.Ref)
	}
	for _, d := range deployed {
		policies = append(policies, d.Ref)
	}
	c.PureJSON(http.StatusOK, gin.H{"groups": []gin.H{{
		"name": "defaultGroup", "description": "Loopwright's built-in policy store", "pdpGroupState": "ACTIVE", "properties": gin.H{},
		"pdpSubgroups": []gin.H{{
			"pdpType": "xacml", "supportedPolicyTypes": supported, "policies": policies,
			"currentInstanceCount": 1, "desiredInstanceCount": 1, "properties": gin.H{},
			"pdpInstances": []gin.H{{"instanceId": "loopwright", "pdpState": "ACTIVE", "healthy": "HEALTHY"}},
		}},
	}}})
	return nil
}
