package policy

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/internal/text"
)

const (
	maxFilterBytes  = 1 << 20
	maxMessageRunes = 4000
)

// readFilter refuses unknown members, since a misspelt one would widen the filter unnoticed.
func readFilter(c *gin.Context) (filter policy.Filter, sent json.RawMessage, err error) {
	if sent, err = web.ReadJSON(c, maxFilterBytes); err != nil {
		return filter, nil, err
	}
	var members map[string]json.RawMessage
	if json.Unmarshal(sent, &members) != nil || members == nil {
		return filter, nil, web.Errorf(http.StatusBadRequest, `the request body must be a filter, such as {"policyName": "DCAE.Config_.*"}`)
	}
	known := map[string]struct {
		target any
		kind   string
	}{
		"policyName":       {&filter.PolicyName, "a string"},
		"onapName":         {&filter.ONAPName, "a string"},
		"configName":       {&filter.ConfigName, "a string"},
		"configAttributes": {&filter.ConfigAttributes, "an object of strings"},
		"unique":           {&filter.Unique, "true or false"},
		"requestID":        {new(string), "a string"},
	}
	var problems []string
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if field, ok := known[name]; !ok {
			problems = append(problems, fmt.Sprintf("%q is not a field of a filter", name))
		} else if json.Unmarshal(members[name], field.target) != nil {
			problems = append(problems, name+" must be "+field.kind)
		}
	}
	if err := filter.Validate(); err != nil {
		problems = append(problems, err.Error())
	}
	if len(problems) > 0 {
		return filter, nil, web.Errorf(http.StatusBadRequest, "%s", text.OneLine(strings.Join(problems, "; "), maxMessageRunes))
	}
	return filter, sent, nil
}
