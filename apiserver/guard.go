package apiserver

import (
	"encoding/json"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/apiserver/internal/web"
)

// Guard keeps web pages in an operator's browser from driving a listener. It
// refuses changes that come from another origin, and any request under a host
// name that is not allowed, since a page can make its own name resolve to
// 127.0.0.1. IP addresses and localhost cannot be taken over so, and always pass.
func Guard(next http.Handler, allowedHosts []string) http.Handler {
	next = SameOrigin(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := strings.TrimSuffix((&url.URL{Host: r.Host}).Hostname(), ".")
		if !isLocalName(host) && !slices.ContainsFunc(allowedHosts, func(allowed string) bool { return strings.EqualFold(allowed, host) }) {
			sendError(w, web.Errorf(http.StatusForbidden, "this server does not answer as %s: add that name to api.allowed_hosts in the configuration", host))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// SameOrigin is all of Guard that a listener behind a Gate needs. A browser sends
// credentials only to the name that they were given for, so any name may pass.
func SameOrigin(next http.Handler) http.Handler {
	protection := http.NewCrossOriginProtection()
	protection.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		sendError(w, web.Errorf(http.StatusForbidden, "requests from web pages of another origin are refused"))
	}))
	return protection.Handler(next)
}

func isLocalName(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil || host == "" || strings.EqualFold(host, "localhost")
}

func sendError(w http.ResponseWriter, refusal *web.Error) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(refusal.Status)
	_ = json.NewEncoder(w).Encode(refusal)
}
