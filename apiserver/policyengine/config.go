package policyengine

import (
	"cmp"
	"encoding/json"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/drivers/policy"
)

// miss is the one wording that a policy handler takes for "no such policy".
const miss = "PE300 - Data Issue: Incorrect Params passed: Decision not a Permit."

// config is an element of a getConfig reply.
type config struct {
	Name       *string         `json:"policyName"`
	Version    *string         `json:"policyVersion"`
	Status     string          `json:"policyConfigStatus"`
	Message    string          `json:"policyConfigMessage"`
	Format     string          `json:"type,omitempty"`
	Kind       json.RawMessage `json:"policyType"`
	Config     *string         `json:"config"`
	Conditions json.RawMessage `json:"matchingConditions"`
	Attributes struct{}        `json:"responseAttributes"`
	Property   *struct{}       `json:"property"`
}

func (a api) getConfig(c *gin.Context) error {
	configs, err := a.findConfigs(c)
	if err != nil {
		return err
	}
	if len(configs) == 0 {
		c.JSON(http.StatusBadRequest, []config{{Status: "CONFIG_NOT_FOUND", Message: miss}})
		return nil
	}
	c.PureJSON(http.StatusOK, configs)
	return nil
}

func (a api) listConfig(c *gin.Context) error {
	configs, err := a.findConfigs(c)
	if err != nil {
		return err
	}
	lines := []string{}
	for _, found := range configs {
		lines = append(lines, "Policy Name: "+*found.Name+" Policy Version: "+*found.Version)
	}
	c.PureJSON(http.StatusOK, lines)
	return nil
}

func (a api) findConfigs(c *gin.Context) ([]config, error) {
	var filter policy.Filter
	if err := read(c, &filter); err != nil {
		return nil, err
	}
	if err := filter.Validate(); err != nil {
		return nil, badRequest("%v", err)
	}
	// Choosing the unique policy is left until later, to tell a tie from a failure of the store.
	all := filter
	all.Unique = false
	policies, err := a.store.Matching(c.Request.Context(), all)
	if err != nil {
		return nil, err
	}
	if filter.Unique {
		if policies, err = filter.Select(policies); err != nil {
			return nil, badRequest("%v", err)
		}
	}
	configs := make([]config, len(policies))
	for i, p := range policies {
		configs[i] = asConfig(p)
	}
	return configs, nil
}

// asConfig takes a body of any origin, and turns its config back into text.
func asConfig(p policy.Policy) config {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(p.Body, &members) // the store serves only objects
	var name, content string
	_ = json.Unmarshal(members["policyName"], &name) // a pushed body need not have one
	format := "OTHER"
	if json.Unmarshal(members["config"], &content) != nil {
		format, content = "JSON", string(members["config"])
	}
	version := p.Version()
	name = cmp.Or(name, p.ID+"."+version+".xml")
	return config{
		Name: &name, Version: &version, Status: "CONFIG_RETRIEVED", Message: "Config Retrieved! ",
		Format: format, Kind: members["policyType"], Config: &content, Conditions: members["matchingConditions"],
	}
}
