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
	sameOrigin := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := strings.TrimSuffix((&url.URL{Host: r.Host}).Hostname(), ".")
		switch {
		case !isLocalName(host) && !slices.ContainsFunc(allowedHosts, func(allowed string) bool { return strings.EqualFold(allowed, host) }):
			forbid(w, "this server does not answer as "+host+": add that name to api.allowed_hosts in the configuration")
		case sameOrigin.Check(r) != nil:
			forbid(w, "requests from web pages of another origin are refused")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func isLocalName(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil || host == "" || strings.EqualFold(host, "localhost")
}

func forbid(w http.ResponseWriter, message string) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(http.StatusForbidden)
	_ = json.NewEncoder(w).Encode(web.Error{Status: http.StatusForbidden, Message: message})
}
