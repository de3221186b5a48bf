package policytest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// Legacy starts a getConfig engine at prefix + "/api". The prefix is "/pdp" if
// empty, and something like "/api/pdp/v1" behind MSB.
func Legacy(t testing.TB, prefix string) *Engine {
	t.Helper()
	return start(t, "/"+cmp.Or(strings.Trim(prefix, "/"), "pdp")+"/api", "/getConfig", (*Engine).getConfig)
}

type policyConfig struct {
	Message    string            `json:"policyConfigMessage"`
	Status     string            `json:"policyConfigStatus"`
	Type       *string           `json:"type"`
	Config     *string           `json:"config"`
	Name       *string           `json:"policyName"`
	Version    *string           `json:"policyVersion"`
	Conditions map[string]string `json:"matchingConditions"`
	Property   any               `json:"property"`
}

// getConfig returns every version of every policy whose full name matches, in no order.
func (e *Engine) getConfig(r *http.Request) (int, any) {
	var request struct {
		PolicyName string `json:"policyName"`
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		return legacyMiss("PE400 - Schema validation Error: " + err.Error())
	}
	if !strings.HasSuffix(request.PolicyName, "xml") {
		request.PolicyName += `.[\d].*`
	}
	pattern, err := regexp.Compile("^(?:" + request.PolicyName + ")$")
	if err != nil {
		return legacyMiss("PE500 - Process Flow Issue: " + err.Error())
	}
	var found []policyConfig
	for id, configs := range e.versions {
		for i, config := range configs {
			if name := fmt.Sprintf("%s.%d.xml", id, i+1); pattern.MatchString(name) {
				found = append(found, policyConfig{
					Message: "Config Retrieved! ", Status: "CONFIG_RETRIEVED", Type: new("JSON"), Config: &config,
					Name: &name, Version: new(strconv.Itoa(i + 1)), Conditions: map[string]string{"ONAPName": "DCAE"},
				})
			}
		}
	}
	if len(found) == 0 {
		return legacyMiss("PE300 - Data Issue: Incorrect Params passed: Decision not a Permit.")
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(found), func(i, j int) { found[i], found[j] = found[j], found[i] })
	return http.StatusOK, found
}

func legacyMiss(message string) (int, any) {
	return http.StatusBadRequest, []policyConfig{{Message: message, Status: "CONFIG_NOT_FOUND"}}
}
