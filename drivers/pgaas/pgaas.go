// Package pgaas makes databases on PostgreSQL servers, with the logins, roles
// and grants that DCAE components expect.
//
// A comment on each role names the owner that made it, and a database belongs to
// whoever made the role that owns it. So ownership is plain from the first moment
// of either, and nothing of it is kept outside the server.
package pgaas

import (
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
)

const defaultPort = 5432

var hostName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]{0,252}$`)

// Address is a host and a port.
type Address struct {
	Host string
	Port uint16
}

// ParseAddress reads host, host:port or [IPv6]:port. Its error does not quote the text.
func ParseAddress(text string) (Address, error) {
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host, port, _ = net.SplitHostPort(text + ":" + strconv.Itoa(defaultPort))
	}
	number, portErr := strconv.ParseUint(port, 10, 16)
	if _, ipErr := netip.ParseAddr(host); ipErr != nil && !hostName.MatchString(host) || portErr != nil || number == 0 {
		return Address{}, errors.New("must be a host name or host:port")
	}
	return Address{Host: host, Port: uint16(number)}, nil
}

// String gives one spelling to all the ways of writing an address.
func (a Address) String() string {
	full := net.JoinHostPort(strings.ToLower(a.Host), strconv.Itoa(int(a.Port)))
	return strings.TrimSuffix(full, ":"+strconv.Itoa(defaultPort))
}

// SSLMode is libpq's setting of that name.
type SSLMode string

// The modes that a Server supports.
const (
	SSLDisable    SSLMode = "disable"
	SSLPrefer     SSLMode = "prefer"
	SSLRequire    SSLMode = "require"
	SSLVerifyFull SSLMode = "verify-full"
)

// Server is a PostgreSQL server. It keeps no connection between calls.
type Server struct {
	// Name is what blueprints call the server, and where components reach it.
	Name Address
	// Address is the only place that is ever connected to.
	Address Address
	// Reader is where components reach a replica, if there is one.
	Reader Address

	Username string
	Password string
	// SSLMode is SSLPrefer if empty.
	SSLMode SSLMode
	// Roots serve SSLVerifyFull. Nil stands for the system's.
	Roots *x509.CertPool

	// Cloudify is set if some of the server's databases were made by it.
	Cloudify *CloudifyKey
}

// Target names the server in the undo log.
func (s Server) Target() string { return "postgres://" + s.Address.String() }

// Setting is the server's place in the configuration.
func (s Server) Setting() string { return "postgres.servers." + s.Name.String() }

// Servers is the servers that a site may use. The zero value has none.
type Servers []Server

// Find returns the server that blueprints call by the given name.
func (all Servers) Find(name Address) (Server, error) {
	for _, server := range all {
		if server.Name.String() == name.String() {
			return server, nil
		}
	}
	return Server{}, fmt.Errorf("this site has no PostgreSQL server %s: add %s to the configuration", name, Server{Name: name}.Setting())
}
