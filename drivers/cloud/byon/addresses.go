package byon

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net"
	"net/netip"
	"regexp"
	"strconv"
	"strings"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/internal/text"
)

const (
	maxHosts      = 4096 // in a template
	maxNameLength = 253
	defaultPort   = 22
)

var (
	errTooMany = fmt.Errorf("a template may have at most %d hosts", maxHosts)
	errForm    = errors.New("write a name, an IP address, host:port, a range such as 192.0.2.9-192.0.2.11, or a CIDR; the last two take no port")

	hostName = regexp.MustCompile(`^(\w([\w-]{0,61}\w)?\.)*\w([\w-]{0,61}\w)?$`)
	// What ends like this is a mistyped address or range, which a resolver might still make something of.
	numericEnd = regexp.MustCompile(`(^|\.)[0-9-]+$`)
)

// roster is the hosts of one template.
type roster struct {
	addresses []string // in the order given
	logins    map[string]cloud.Login
}

// Expand returns each host of a template once, as a normalised host:port. An
// address is a name, an IP address, host:port, a range with both its ends, or a CIDR.
func Expand(entries ...Entry) ([]string, error) {
	r, err := newRoster(entries)
	return r.addresses, err
}

func newRoster(entries []Entry) (roster, error) {
	r := roster{logins: map[string]cloud.Login{}}
	for _, entry := range entries {
		if len(entry.Addresses) == 0 {
			return roster{}, errors.New("an entry under hosts has no addresses")
		}
		for _, written := range entry.Addresses {
			if err := r.add(strings.TrimSpace(written), entry.Login); err != nil {
				return roster{}, fmt.Errorf("address %q: %w", text.OneLine(written, 100), err)
			}
		}
	}
	return r, nil
}

// add leaves a host that is already there with its first login.
func (r *roster) add(written string, login cloud.Login) error {
	hosts, port, err := parse(written, cmp.Or(login.Port, defaultPort))
	if err != nil {
		return err
	}
	if port < 1 || port > math.MaxUint16 {
		return fmt.Errorf("the port must be from 1 to %d", math.MaxUint16)
	}
	for _, host := range hosts {
		address := net.JoinHostPort(host, strconv.Itoa(port))
		if _, known := r.logins[address]; !known {
			r.addresses, r.logins[address] = append(r.addresses, address), login
		}
	}
	if len(r.addresses) > maxHosts {
		return errTooMany
	}
	return nil
}

func parse(written string, port int) ([]string, int, error) {
	if prefix, err := netip.ParsePrefix(written); err == nil {
		hosts, err := subnet(prefix.Masked())
		return hosts, port, err
	}
	from, to, _ := strings.Cut(written, "-")
	first, _ := netip.ParseAddr(strings.TrimSpace(from))
	last, _ := netip.ParseAddr(strings.TrimSpace(to))
	if first.IsValid() && last.IsValid() {
		hosts, err := span(first, last)
		return hosts, port, err
	}
	if host, digits, err := net.SplitHostPort(written); err == nil {
		if port, err = strconv.Atoi(digits); err != nil {
			return nil, 0, errForm
		}
		written = host
	}
	hosts, err := single(written)
	return hosts, port, err
}

func single(host string) ([]string, error) {
	bare := host
	if strings.HasPrefix(host, "[") && strings.HasSuffix(host, "]") {
		bare = host[1 : len(host)-1]
	}
	if ip, err := netip.ParseAddr(bare); err == nil {
		return span(ip, ip)
	}
	host = strings.TrimSuffix(host, ".")
	if len(host) > maxNameLength || !hostName.MatchString(host) || numericEnd.MatchString(host) {
		return nil, errForm
	}
	return []string{strings.ToLower(host)}, nil
}

// subnet leaves out the network's own address and, in IPv4, the broadcast address.
// Networks of one or two addresses have neither.
func subnet(prefix netip.Prefix) ([]string, error) {
	first, last := prefix.Addr(), prefix.Addr()
	for size := 1; prefix.Contains(last.Next()); size++ {
		if last = last.Next(); size > maxHosts {
			return nil, errTooMany
		}
	}
	if first.BitLen()-prefix.Bits() > 1 {
		if first = first.Next(); last.Unmap().Is4() {
			last = last.Prev()
		}
	}
	return span(first, last)
}

func span(first, last netip.Addr) ([]string, error) {
	first, last = first.Unmap(), last.Unmap()
	switch {
	case first.BitLen() != last.BitLen() || first.Zone() != last.Zone():
		return nil, errors.New("the ends of the range are not of one kind")
	case last.Less(first):
		return nil, fmt.Errorf("the range is reversed: write %s-%s", last, first)
	}
	var hosts []string
	for ip := first; ip.IsValid() && !last.Less(ip); ip = ip.Next() {
		if ip.IsUnspecified() || ip.IsMulticast() {
			return nil, fmt.Errorf("%s is not the address of a host", ip)
		}
		if hosts = append(hosts, ip.String()); len(hosts) > maxHosts {
			return nil, errTooMany
		}
	}
	return hosts, nil
}

// split takes apart an address that Expand made.
func split(address string) (host string, port int) {
	host, digits, _ := net.SplitHostPort(address)
	port, _ = strconv.Atoi(digits)
	return host, port
}
