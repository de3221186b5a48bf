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

	"github.com/loopwright/loopwright/drivers/policy"
)

// Legacy starts a getConfig engine at prefix + "/api". The prefix is "/pdp" if
// empty, and something like "/api/pdp/v1" behind MSB.
func Legacy(t testing.TB, prefix string) *Engine {
	t.Helper()
	root := "/" + cmp.Or(strings.Trim(prefix, "/"), "pdp")
	e := newEngine("%d", legacyMessage)
	routes := http.NewServeMux()
	routes.Handle("POST "+root+"/api/getConfig", e.lookUp(t, e.getConfig))
	routes.HandleFunc("GET "+root+"/notifications", e.feed.serveWebsocket)
	url := e.serve(t, routes)
	e.URL, e.NotificationsURL = url+root+"/api", "ws"+strings.TrimPrefix(url, "http")+root+"/notifications"
	return e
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
	if id, named := idIn(request.PolicyName); named && !e.admit(id) {
		return http.StatusInternalServerError, []policyConfig{{Message: "PE200 - System Error", Status: "CONFIG_NOT_FOUND"}}
	}
	if e.empty {
		return http.StatusOK, []policyConfig{}
	}
	if !strings.HasSuffix(request.PolicyName, "xml") {
		request.PolicyName += `.[\d].*`
	}
	pattern, err := regexp.Compile(request.PolicyName)
	if err != nil {
		return legacyMiss("PE500 - Process Flow Issue: " + err.Error())
	}
	pattern.Longest()
	var found []policyConfig
	start, _ := pattern.LiteralPrefix()
	for id, configs := range e.versions {
		if !strings.HasPrefix(id, start) && !strings.HasPrefix(start, id) {
			continue
		}
		conditions := e.conditions[id]
		if conditions == nil {
			conditions = map[string]string{"ONAPName": "DCAE"}
		}
		for i, config := range configs {
			if name := fmt.Sprintf("%s.%d.xml", id, i+1); pattern.FindString(name) == name {
				found = append(found, policyConfig{
					Message: "Config Retrieved! ", Status: "CONFIG_RETRIEVED", Type: new("JSON"), Config: &config,
					Name: &name, Version: new(strconv.Itoa(i + 1)), Conditions: conditions,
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

// idIn returns the policy that a pattern asks for, unless it asks for many. A dot by itself is taken for a dot.
func idIn(pattern string) (id string, named bool) {
	compiled, err := regexp.Compile(strings.NewReplacer(`\.`, `\.`, `.*`, `.*`, `.`, `\.`).Replace(strings.TrimSuffix(pattern, `\.\d+\.xml`)))
	if err != nil {
		return "", false
	}
	return compiled.LiteralPrefix()
}

func legacyMiss(message string) (int, any) {
	return http.StatusBadRequest, []policyConfig{{Message: message, Status: "CONFIG_NOT_FOUND"}}
}

func legacyMessage(notices []policy.Notice) any {
	removed, loaded := []any{}, []any{}
	for _, n := range notices {
		entry := map[string]any{"policyName": n.ID + "." + cmp.Or(n.Version, "1") + ".xml", "versionNo": n.Version}
		if n.Removed {
			removed = append(removed, entry)
			continue
		}
		entry["updateType"], entry["matches"] = "UPDATE", map[string]string{"ONAPName": "DCAE"}
		loaded = append(loaded, entry)
	}
	kind := "BOTH"
	if len(removed) == 0 {
		kind = "UPDATE"
	} else if len(loaded) == 0 {
		kind = "REMOVE"
	}
	return map[string]any{"notificationType": kind, "loadedPolicies": loaded, "removedPolicies": removed}
}
