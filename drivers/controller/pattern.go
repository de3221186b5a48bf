package controller

import (
	"cmp"
	"errors"
	"math"
	"net/netip"
	"regexp"
	"strings"
)

const anyPort = 0

// In patternParts, a number after an address is the length of a network's prefix, not a path.
var patternParts = regexp.MustCompile(`^(?:([0-9.]+|\[[^\]]+\])(/[0-9]+)?|([^/:]+))(?::([^/]+))?(/.*)?$`)

// Pattern is a set of URLs. Two that allow the same are equal.
type Pattern struct {
	scheme string
	// One of these is set. A suffix starts with a dot.
	name, suffix string
	network      netip.Prefix
	port         uint16
	path         string
}

// ParsePattern reads the URL of an entry under controllers. Its errors follow a subject, and quote nothing.
func ParsePattern(text string) (p Pattern, err error) {
	scheme, rest, _ := strings.Cut(text, "://")
	authority, _, _ := strings.Cut(rest, "/")
	parts := patternParts.FindStringSubmatch(rest)
	switch p.scheme = lowerASCII(scheme); {
	case p.scheme != "http" && p.scheme != "https":
		return Pattern{}, errScheme
	case strings.Contains(authority, "@"):
		return Pattern{}, errUserinfo
	case strings.ContainsAny(rest, "?#"):
		return Pattern{}, errors.New("must have no query or fragment")
	case parts == nil:
		return Pattern{}, errHostPattern
	}
	ip, bits, name, port, path := strings.Trim(parts[1], "[]"), parts[2], lowerASCII(parts[3]), parts[4], parts[5]
	if err := p.setHost(ip, bits, name); err != nil {
		return Pattern{}, err
	}
	if port != "*" {
		if p.port, err = parsePort(p.scheme, port); err != nil {
			return Pattern{}, errors.New("must have a port from 1 to 65535, or *")
		}
	}
	if strings.Contains(path, "*") {
		return Pattern{}, errors.New("must have no * in its path, which allows all below it as it is")
	}
	p.path, err = canonicalPath(path)
	return p, err
}

var errHostPattern = errors.New("must have a host such as mux.example.org, *.example.org, 10.0.0.5, 10.0.0.0/24 or [fd00::]/64")

func (p *Pattern) setHost(ip, bits, name string) error {
	if name != "" {
		parent, wild := strings.CutPrefix(name, "*.")
		if !isHostName(parent) {
			return errHostPattern
		}
		if wild {
			p.suffix = "." + parent
		} else {
			p.name = name
		}
		return nil
	}
	single, err := netip.ParseAddr(ip)
	if err != nil || single.Zone() != "" || single.Is4In6() {
		return errHostPattern
	}
	if p.network = netip.PrefixFrom(single, single.BitLen()); bits == "" {
		return nil
	}
	if p.network, err = netip.ParsePrefix(ip + bits); err != nil || p.network != p.network.Masked() {
		return errors.New("must give a network by its first address, such as 10.0.0.0/24; if the number is a path, put a port before it")
	}
	return nil
}

func (p Pattern) matches(a address) bool {
	return p.matchesOrigin(a.origin) && strings.HasPrefix(a.path, p.path)
}

// liesUnder reports whether more segments could make an address match.
func (p Pattern) liesUnder(a address) bool {
	return p.matchesOrigin(a.origin) && strings.HasPrefix(p.path, a.path)
}

func (p Pattern) matchesOrigin(o origin) bool {
	return p.scheme == o.scheme && p.matchesHost(o) && (p.port == anyPort || p.port == o.port)
}

func (p Pattern) matchesHost(o origin) bool {
	switch {
	case p.name != "":
		return o.name == p.name
	case p.suffix != "":
		return strings.HasSuffix(o.name, p.suffix)
	}
	return p.network.Contains(o.ip)
}

// narrowestFirst orders patterns that match one address: by host, then port, then path.
func narrowestFirst(a, b Pattern) int {
	return cmp.Or(cmp.Compare(b.hostDetail(), a.hostDetail()), cmp.Compare(b.port, a.port), cmp.Compare(len(b.path), len(a.path)))
}

func (p Pattern) hostDetail() int {
	if p.name != "" {
		return math.MaxInt
	}
	return max(len(p.suffix), p.network.Bits())
}
