package byon_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/cloud/byon"
)

func expand(addresses ...string) ([]string, error) {
	return byon.Expand(byon.Entry{Addresses: addresses})
}

func TestAddressesExpand(t *testing.T) {
	for written, want := range map[string]string{
		"Web-1.Example.ORG.":        "web-1.example.org:22",
		"\u00a0db:2222\r":           "db:2222",
		"192.0.2.7:022":             "192.0.2.7:22",
		"::ffff:192.0.2.7":          "192.0.2.7:22",
		"2001:DB8:0::1":             "[2001:db8::1]:22",
		"[2001:db8::1]":             "[2001:db8::1]:22",
		"[2001:db8::1]:2222":        "[2001:db8::1]:2222",
		"fe80::1%br-lan":            "[fe80::1%br-lan]:22",
		"192.0.2.255 - 192.0.3.1":   "192.0.2.255:22 192.0.3.0:22 192.0.3.1:22",
		"192.0.2.9-192.0.2.9":       "192.0.2.9:22",
		"2001:db8::f-2001:db8::10":  "[2001:db8::f]:22 [2001:db8::10]:22",
		"192.0.2.13/30":             "192.0.2.13:22 192.0.2.14:22",
		"192.0.2.12/31":             "192.0.2.12:22 192.0.2.13:22",
		"192.0.2.12/32":             "192.0.2.12:22",
		"2001:db8::/126":            "[2001:db8::1]:22 [2001:db8::2]:22 [2001:db8::3]:22",
		"ip-192-0-2-9.ec2.internal": "ip-192-0-2-9.ec2.internal:22",
	} {
		hosts, err := expand(written)
		assert.NoError(t, err, written)
		assert.Equal(t, strings.Fields(want), hosts, written)
	}
}

func TestBadAddressesAreNamed(t *testing.T) {
	for problem, addresses := range map[string][]string{
		"write 192.0.2.9-192.0.2.11": {"192.0.2.11-192.0.2.9"},
		"not of one kind":            {"192.0.2.9-2001:db8::1"},
		"at most 4096":               {"10.0.0.0/8", "2001:db8::/64", "10.0.0.0-10.0.16.0", "0.0.0.0/0"},
		"from 1 to 65535":            {"db:0", "db:65536", "db:-1"},
		"not the address of a host":  {"0.0.0.0", "::", "224.0.0.1"},
		"write a name": {
			"", "a, b", "a b", "-db", "db:ssh", ":22", "root@db", "ssh://db", "192.0.2.256", "192.0.2.010", "192.0.2.9-11", "192.0.2",
			"192.0.2.0/33", "192.0.2.0/30:22", "192.0.2.9-192.0.2.11:22", "[2001:db8::1", "2001:db8::1]", strings.Repeat("a.", 200) + "b",
		},
	} {
		for _, written := range addresses {
			_, err := expand("good", written)
			assert.ErrorContains(t, err, problem, written)
			assert.ErrorContains(t, err, `address "`+written[:min(len(written), 20)])
		}
	}
	_, err := expand()
	assert.ErrorContains(t, err, "no addresses")
}

func TestTheLimitCountsDistinctHosts(t *testing.T) {
	hosts, err := expand("10.0.0.0/20", "10.0.0.0-10.0.15.255")
	require.NoError(t, err)
	assert.Len(t, hosts, 4096)
	_, err = expand("10.0.0.0-10.0.15.255", "one-more")
	assert.ErrorContains(t, err, "at most 4096")
}

func TestDuplicatesCollapseByHostAndPort(t *testing.T) {
	hosts, err := byon.Expand(
		byon.Entry{Addresses: []string{"db", "DB:22", "192.0.2.1"}},
		byon.Entry{Addresses: []string{"db", "db.:22", "192.0.2.1/32"}, Login: cloud.Login{Port: 2222}},
	)
	require.NoError(t, err)
	assert.Equal(t, []string{"db:22", "192.0.2.1:22", "db:2222", "192.0.2.1:2222"}, hosts)
}
