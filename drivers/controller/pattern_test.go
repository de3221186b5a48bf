package controller_test

import (
	"net/netip"
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/controller"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
)

func allowing(t testing.TB, patterns ...string) *controller.Client {
	var allowed []outbound.Endpoint
	for _, pattern := range patterns {
		allowed = append(allowed, outbound.Endpoint{URL: pattern})
	}
	client, err := controller.New(allowed)
	require.NoError(t, err)
	return client
}

func TestPatternsAllowWhatTheySay(t *testing.T) {
	for pattern, urls := range map[string]struct{ allowed, refused string }{
		"https://Mini.example": {
			"https://mini.example HTTPS://MINI.example:443/a?b=c",
			"http://mini.example:443 https://mini.example:8443 https://a.mini.example https://mini.example.test https://mİni.example https://u@mini.example",
		},
		"http://*.onap.example:8080": {"http://a.onap.example:8080 http://a.b.onap.example:8080/x", "http://onap.example:8080 http://xonap.example:8080 http://a.onap.example"},
		"http://192.0.2.0/25:*":      {"http://192.0.2.7 http://192.0.2.127:9/x http://[::ffff:192.0.2.7]", "http://192.0.2.128 http://192.0.2.7.example http://192.0.2.07 http://192.0.2.7:0"},
		"http://192.0.2.5:80/24":     {"http://192.0.2.5/24/x", "http://192.0.2.5/ http://192.0.2.6/24"},
		"http://192.0.2.5/3gpp":      {"http://192.0.2.5/3gpp", "http://192.0.2.6/3gpp"},
		"http://[2001:db8::]/64/api": {"http://[2001:db8::5]/api", "http://[2001:db8:1::5]/api http://[2001:db8::5%25eth0]/api"},
		"http://mux/api/": {
			"http://mux/api http://mux/api/ http://mux/%61pi/a..b http://mux/api/a%2Fb",
			"http://mux http://mux/apix http://mux/api%2Fx http://mux/api/../x http://mux/api/%2E%2e/x http://mux/api/..%2Fx http://mux/api/%252e%252e http://mux/api/..;/x http://mux/api/..%5Cx http://mux/api#x ftp://mux/api mux/api",
		},
	} {
		client := allowing(t, pattern)
		for allowed := range strings.FieldsSeq(urls.allowed) {
			assert.NoError(t, client.Check(allowed), "%s under %s", allowed, pattern)
		}
		for refused := range strings.FieldsSeq(urls.refused) {
			assert.True(t, fault.IsPermanent(client.Check(refused)), "%s under %s", refused, pattern)
		}
	}
}

func TestMalformedPatterns(t *testing.T) {
	for pattern, problem := range map[string]string{
		"": "start with", "mux:80": "start with", "http://": "a host", "http://*": "a host", "http://a*.example": "a host", "http://*.1": "a host",
		"http://192.0.2": "a host", "http://me:hunter2@mux": "credentials", "http://mux?key=hunter2": "no query", "http://mux:65536": "a port",
		"http://192.0.2.5/24": "first address", "http://192.0.2.0/33": "first address", "http://mux/*": "no *", "http://mux/a/..": ".. segment", "http://mux/%": "%25",
	} {
		_, err := controller.New([]outbound.Endpoint{{URL: pattern}})
		require.ErrorContains(t, err, problem, pattern)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestARefusalSaysWhatToAdd(t *testing.T) {
	var none *controller.Client
	const target = "http://[2001:db8::5]/a?token=hunter2"
	assert.EqualError(t, none.Check(target),
		`this site does not allow calls to http://[2001:db8::5]/a: add {url: "http://[2001:db8::5]:80"} under controllers in the configuration`)
	assert.NoError(t, allowing(t, "http://[2001:db8::5]:80").Check(target))
	assert.NoError(t, controller.Anywhere().Check(target))
	assert.ErrorContains(t, controller.Anywhere().Check("file:///a"), "must start with http")
	assert.ErrorContains(t, controller.Anywhere().Check("http://mux/"+strings.Repeat("a", 8<<10)), "8 KiB")
}

// FuzzCheck compares the matcher with a plain reading of three entries. It makes no call.
func FuzzCheck(f *testing.F) {
	for _, seed := range []string{"https://a.example/api/x", "https://a.example/api/%2e%2e", "http://b.c.example:1", "http://192.0.2.9:8080?x", "http://*.example:*", "http://[::]/0"} {
		f.Add(seed)
	}
	client := allowing(f, "https://a.example/api", "http://*.c.example:*", "http://192.0.2.0/24:8080")
	f.Fuzz(func(t *testing.T, raw string) {
		if _, err := controller.ParsePattern(raw); err != nil {
			require.Regexp(t, "^must ", err.Error())
		}
		if client.Check(raw) != nil {
			return
		}
		u, err := url.Parse(raw)
		require.NoError(t, err)
		require.Nil(t, u.User)
		host, port := strings.ToLower(u.Hostname()), strings.TrimLeft(u.Port(), "0")
		ip, _ := netip.ParseAddr(host)
		require.True(t,
			u.Scheme == "https" && host == "a.example" && (port == "" || port == "443") && strings.HasPrefix(path.Clean(u.Path)+"/", "/api/") ||
				u.Scheme == "http" && strings.HasSuffix(host, ".c.example") ||
				u.Scheme == "http" && netip.MustParsePrefix("192.0.2.0/24").Contains(ip.Unmap()) && port == "8080")
	})
}

func TestCheckJudgesAsMuchOfAPathAsIsKnown(t *testing.T) {
	const base, unknown = "http://mux.example", controller.Unknown
	client := allowing(t, base+"/api/tunnels")
	for _, path := range [][]string{{"api", "tunnels"}, {unknown}, {"api", unknown, "x"}, {"api", "tunnels", "7", unknown}} {
		assert.NoError(t, client.Check(base, path...), "%q", path)
	}
	for _, path := range [][]string{nil, {"api"}, {"ap", unknown}, {"api", "ports", unknown}, {"api/tunnels"}, {"api", "tunnels", "..", unknown}} {
		assert.Error(t, client.Check(base, path...), "%q", path)
	}
	assert.Error(t, client.Check("http://other.example", unknown))
}
