package apiserver

import (
	"net/http"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/auth"
)

// listedRoutes holds the routes whose role is not the default. A method of * stands for all.
var listedRoutes = map[auth.Role][]string{
	auth.NoRole: {
		"GET /healthcheck", "GET /livez", "GET /readyz",
		// The console's files hold no data, and a browser cannot send a token for them.
		"GET /console", "GET /console/{folder}/{file}",
	},
	auth.Viewer: {
		"POST /api/v1/validate",
		"POST /policies_latest",
		"POST /pdp/api/getConfig",
		"POST /pdp/api/listConfig",
	},
	auth.Operator: {
		// These show what a registered blueprint says, with any password that its author wrote into it.
		"GET /dcae-service-types",
		"GET /dcae-service-types/{typeId}",
		"POST /api/v1/plan",

		"PUT /dcae-deployments/{deploymentId}",
		"DELETE /dcae-deployments/{deploymentId}",
		"PUT /dcae-services/{serviceId}",
		"DELETE /dcae-services/{serviceId}",

		"POST /api/v1/deployments/{id}/nodes/{node}/scale",
		"POST /api/v1/deployments/{id}/nodes/{node}/metrics",
		"POST /api/v1/machines/{id}/replace",

		"GET /api/v1/service-types/{id}",
		"GET /api/v1/deployments/{id}/configuration",
		"GET /api/v1/deployments/{id}/revisions",
		"POST /api/v1/deployments",
		"DELETE /api/v1/deployments/{id}",
		"POST /api/v1/deployments/{id}/update",
		"POST /api/v1/deployments/{id}/update/preview",
		"POST /api/v1/deployments/{id}/rollback",
		"POST /api/v1/deployments/{id}/rollback/preview",
		"POST /api/v1/deployments/{id}/heal",
		"POST /api/v1/deployments/{id}/drift/check",
		"POST /api/v1/operations/{id}/cancel",
		"POST /api/v1/operations/{id}/retry",
		"POST /api/v1/audits", // only an admin's may remove anything

		"PUT /api/v1/policies/{id}",
		"DELETE /api/v1/policies/{id}",
		"POST /api/v1/policies/{id}/confirm-removal",
		"POST /api/v1/policy-delivery/catch-up",
		"POST /api/v1/policy-delivery/confirm-removals",
		"* /catch_up",
		"* /reconfigure",
		"PUT /policy",
		"POST /policy",

		"PUT /pdp/api/createPolicy",
		"PUT /pdp/api/updatePolicy",
		"PUT /pdp/api/pushPolicy",
		"DELETE /pdp/api/deletePolicy",
		"POST /policy/api/v1/policytypes",
		"DELETE /policy/api/v1/policytypes/{type}/versions/{typeVersion}",
		"POST /policy/api/v1/policytypes/{type}/versions/{typeVersion}/policies",
		"DELETE /policy/api/v1/policytypes/{type}/versions/{typeVersion}/policies/{name}/versions/{version}",
		"POST /policy/api/v1/policies",
		"DELETE /policy/api/v1/policies/{name}/versions/{version}",
		"POST /policy/pap/v1/pdps/deployments/batch",
		"POST /policy/pap/v1/pdps/policies",
		"DELETE /policy/pap/v1/pdps/policies/{name}",
		"DELETE /policy/pap/v1/pdps/policies/{name}/versions/{version}",
	},
}

// roleFor returns the least role that may call a route, written as OpenAPI does.
func roleFor(method, route string) auth.Role {
	exact, anyMethod := method+" "+route, "* "+route
	for role, routes := range listedRoutes {
		if slices.Contains(routes, exact) || slices.Contains(routes, anyMethod) {
			return role
		}
	}
	return defaultRole(method)
}

func defaultRole(method string) auth.Role {
	if method == http.MethodGet || method == http.MethodHead {
		return auth.Viewer
	}
	return auth.Admin
}

// asDescribed turns Gin's /a/:b into OpenAPI's /a/{b}.
func asDescribed(route string) string {
	segments := strings.Split(route, "/")
	for i, segment := range segments {
		if name, isParameter := strings.CutPrefix(segment, ":"); isParameter {
			segments[i] = "{" + name + "}"
		}
	}
	return strings.Join(segments, "/")
}

// isLegacy reports whether a path is the deployment handler's, Inventory's or the policy handler's.
// It goes by how the path starts, so that the form of a refusal does not tell which routes exist.
func isLegacy(path string) bool {
	first, rest, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	switch first {
	case "", "servicehealth", "policy_latest", "policies_latest", "catch_up", "reconfigure":
		return true
	case "policy":
		return rest == "" || rest == "components" // the others are a policy engine's, which answers 401
	}
	return strings.HasPrefix(first, "dcae-")
}
