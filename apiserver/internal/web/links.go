package web

import (
	"cmp"
	"net"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
)

// Links builds absolute URLs that lead back to this server.
type Links struct {
	// PublicURL, if set, is the base of every link. Otherwise the base comes
	// from the request and from what a proxy added to it.
	PublicURL string
}

// To returns the URL of the path made of segments, each of which is escaped.
func (l Links) To(r *http.Request, segments ...string) string {
	var link strings.Builder
	link.WriteString(l.base(r))
	for _, segment := range segments {
		link.WriteString("/" + url.PathEscape(segment))
	}
	return link.String()
}

// base believes forwarding headers from anyone: a link only ever goes back to
// the caller who sent them.
func (l Links) base(r *http.Request) string {
	if l.PublicURL != "" {
		return strings.TrimRight(l.PublicURL, "/")
	}
	base := url.URL{Scheme: "http", Host: r.Host}
	if r.TLS != nil {
		base.Scheme = "https"
	}
	scheme := strings.ToLower(cmp.Or(forwarded(r, "proto"), outermost(r, "X-Forwarded-Proto")))
	if scheme == "http" || scheme == "https" {
		base.Scheme = scheme
	}
	if host := cmp.Or(forwarded(r, "host"), outermost(r, "X-Forwarded-Host")); isHost(host) {
		base.Host = host
	}
	if port := outermost(r, "X-Forwarded-Port"); base.Port() == "" && needsPort(base.Scheme, port) {
		base.Host = net.JoinHostPort(base.Hostname(), port)
	}
	base.Path = strings.TrimRight(path.Clean("/"+outermost(r, "X-Forwarded-Prefix")), "/")
	return base.String()
}

// outermost returns the value that the proxy nearest to the caller put in a header.
func outermost(r *http.Request, header string) string {
	first, _, _ := strings.Cut(r.Header.Get(header), ",")
	return strings.TrimSpace(first)
}

// forwarded returns one parameter of the RFC 7239 header.
func forwarded(r *http.Request, parameter string) string {
	for pair := range strings.SplitSeq(outermost(r, "Forwarded"), ";") {
		if name, value, _ := strings.Cut(strings.TrimSpace(pair), "="); strings.EqualFold(name, parameter) {
			return strings.Trim(value, `"`)
		}
	}
	return ""
}

func isHost(host string) bool {
	parsed, err := url.Parse("//" + host)
	return err == nil && host != "" && parsed.Host == host
}

func needsPort(scheme, port string) bool {
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return false
	}
	if scheme == "https" {
		return port != "443"
	}
	return port != "80"
}
