package policy

import "github.com/loopwright/loopwright/drivers/policy/internal/body"

// Outline cuts a policy down to what filters look at. Select treats it as it does the whole.
func (p Policy) Outline() Policy {
	members := body.Members(p.Body)
	var outline body.Object
	for _, name := range []string{"policyName", "matchingConditions"} {
		if value := members.Get(name); value != nil {
			outline.Set(name, value)
		}
	}
	if priority := body.Members(members.Get("config")).Get("priority"); priority != nil {
		outline.Set("config", body.Object{{Name: "priority", Value: priority}}.JSON())
	}
	return Policy{ID: p.ID, Body: outline.JSON()}
}
