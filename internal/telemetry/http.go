package telemetry

import (
	"cmp"
	"net/http"
)

// Route names a request in one of few ways, whatever the caller sent. The pattern is "" if no route matched.
func Route(method, pattern string) (knownMethod, route string) {
	switch method {
	case http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodOptions:
	default:
		method = "OTHER"
	}
	return method, cmp.Or(pattern, "unmatched")
}
