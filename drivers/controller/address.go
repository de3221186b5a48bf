package controller

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

const maxURLBytes = 8 << 10

var (
	// The last label is no number, since resolvers read 127.1 and 0x7f000001 as addresses.
	hostName    = regexp.MustCompile(`^([a-z0-9_-]+\.)*[a-z0-9_-]+$`)
	numericName = regexp.MustCompile(`(^|\.)([0-9]+|0x[0-9a-f]*)$`)
	// lenient reads a lower-case path as the most careless server would.
	lenient = strings.NewReplacer("%25", "%", "%2e", ".", "%2f", "/", "%5c", "/", `\`, "/", "%3b", ";")

	errScheme   = errors.New("must start with http:// or https://")
	errUserinfo = errors.New("must not hold credentials: give them as username and password under controllers in the configuration")
	errPort     = errors.New("must have a port from 1 to 65535")
	errDots     = errors.New("must have no . or .. segment in its path")
)

// origin is a server. It has either a name or an IP address.
type origin struct {
	scheme string
	name   string
	ip     netip.Addr
	port   uint16
}

func (o origin) String() string {
	host := o.name
	if o.ip.IsValid() {
		host = o.ip.String()
	}
	return o.scheme + "://" + net.JoinHostPort(host, strconv.Itoa(int(o.port)))
}

// address is a URL that means the same to us and to the server.
type address struct {
	origin
	// base is the URL up to its query, and is all that messages show.
	base, query string
	// path is in the form of canonicalPath.
	path string
}

func (a address) String() string { return a.base + a.querySuffix() }

func (a address) querySuffix() string {
	if a.query == "" {
		return ""
	}
	return "?" + a.query
}

// parseAddress has errors that follow a subject, and that quote nothing.
func parseAddress(raw string) (a address, err error) {
	if len(raw) > maxURLBytes {
		return a, fmt.Errorf("is longer than the limit of %d KiB", maxURLBytes>>10)
	}
	u, err := url.Parse(raw)
	switch {
	case err != nil:
		return a, errors.New("is malformed: write it like http://host:8080/path")
	case u.Scheme != "http" && u.Scheme != "https", u.Host == "":
		return a, errScheme
	case u.User != nil:
		return a, errUserinfo
	case u.Fragment != "":
		return a, errors.New("must have no fragment")
	}
	a = address{origin: origin{scheme: u.Scheme}, base: u.Scheme + "://" + u.Host + u.EscapedPath(), query: strings.ReplaceAll(u.RawQuery, " ", "%20")}
	if ip, err := netip.ParseAddr(u.Hostname()); err == nil && ip.Zone() == "" {
		a.ip = ip.Unmap()
	} else if a.name = lowerASCII(u.Hostname()); !isHostName(a.name) {
		return a, errors.New("must have a host name in ASCII, or an IP address")
	}
	if a.port, err = parsePort(u.Scheme, u.Port()); err != nil {
		return a, err
	}
	a.path, err = canonicalPath(u.EscapedPath())
	return a, err
}

func isHostName(name string) bool {
	return hostName.MatchString(name) && !numericName.MatchString(name)
}

// lowerASCII differs from strings.ToLower, which turns İ into i and so one host into another.
func lowerASCII(s string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, s)
}

func parsePort(scheme, port string) (uint16, error) {
	switch {
	case port == "" && scheme == "https":
		return 443, nil
	case port == "":
		return 80, nil
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || number == 0 {
		return 0, errPort
	}
	return uint16(number), nil
}

// canonicalPath escapes each segment in one way and ends it with a slash, so that a prefix of the text is a prefix of the path.
func canonicalPath(escaped string) (string, error) {
	if hasDotSegment(escaped) {
		return "", errDots
	}
	var path strings.Builder
	for segment := range strings.SplitSeq(strings.TrimSuffix(escaped, "/"), "/") {
		plain, err := url.PathUnescape(segment)
		if err != nil {
			return "", errors.New("must write a % in its path as %25")
		}
		path.WriteString(url.PathEscape(plain) + "/")
	}
	return path.String(), nil
}

func hasDotSegment(escaped string) bool {
	path := strings.ToLower(escaped)
	for before := ""; path != before; {
		before, path = path, lenient.Replace(path)
	}
	for segment := range strings.SplitSeq(path, "/") {
		if name, _, _ := strings.Cut(segment, ";"); name == "." || name == ".." {
			return true
		}
	}
	return false
}

// under adds segments to the path, and parameters to the query.
func (a address) under(segments []string, parameters map[string]string) (address, error) {
	for i, segment := range segments {
		if segment == "" {
			return a, fmt.Errorf("must have no empty segment, but number %d of its path is", i+1)
		}
		a.base = strings.TrimSuffix(a.base, "/") + "/" + url.PathEscape(segment)
	}
	query := url.Values{}
	for name, value := range parameters {
		query.Set(name, value)
	}
	a.query = strings.Trim(a.query+"&"+query.Encode(), "&")
	return parseAddress(a.String())
}
