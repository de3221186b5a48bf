package kubernetes_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/runtime"
)

func TestCheckNamesEachMistake(t *testing.T) {
	type c = runtime.Component
	type values = map[string]string
	driver := offline(t)
	for want, spoil := range map[string]func(*c){
		`image ""`:                      func(c *c) { c.Image = "" },
		`image "app:1\u00a0"`:           func(c *c) { c.Image = "app:1\u00a0" },
		"replicas is -1":                func(c *c) { c.Replicas = -1 },
		"replicas is 10001":             func(c *c) { c.Replicas = 10_001 },
		"reserved for config binding":   func(c *c) { c.DNSName = "config-binding-service" },
		`certificate directory "certs"`: func(c *c) { c.CertDirectory = "certs" },
		`variable name "A=B"`:           func(c *c) { c.Env = values{"A=B": ""} },
		"variable A holds a NUL":        func(c *c) { c.Env = values{"A": "\x00"} },
		"variable A is over 128 KiB":    func(c *c) { c.Env = values{"A": strings.Repeat("x", 128<<10)} },
		"container port 70000":          func(c *c) { c.Ports[0].Container = 70000 },
		"host port -1":                  func(c *c) { c.Ports[0].Host = -1 },
		"there are 1001 ports":          func(c *c) { c.Ports = make([]runtime.Port, 1001) },
		"readiness check uses HTTP":     func(c *c) { c.Ports = nil },
		"liveness check has interval":   func(c *c) { c.Liveness = &runtime.Probe{Interval: -time.Second} },
		`memory limit "1GB"`:            func(c *c) { c.Limits = values{"memory": "1GB"} },
		`cpu request "-1"`:              func(c *c) { c.Requests = values{"cpu": "-1"} },
		`cpu request "1e999999999"`:     func(c *c) { c.Requests, c.Limits = values{"cpu": "1e999999999"}, values{"cpu": "1"} },
		`"ram" names no resource`:       func(c *c) { c.Requests = values{"ram": "1"} },
		"request 2 is above its limit":  func(c *c) { c.Requests, c.Limits = values{"cpu": "2"}, values{"cpu": "1500m"} },
		"host port 30001 is used twice": func(c *c) {
			c.Ports = []runtime.Port{{Container: 1, Host: 30001}, {Container: 2, Host: 30001, UDP: true}}
		},
		"host port 30002 is used twice": func(c *c) {
			c.Ports = []runtime.Port{{Container: 1, Host: 30002}, {Container: 1, Host: 30002, UDP: true, IPv6: true}}
		},
	} {
		t.Run(want, func(t *testing.T) {
			spoiled := component("app")
			spoil(&spoiled)
			problems := driver.Check(spoiled)
			require.Len(t, problems, 1)
			assert.ErrorContains(t, problems[0], want)
			assertPermanent(t, driver.Start(t.Context(), spoiled), want)
		})
	}
}

func TestCheckReportsAllAtOnce(t *testing.T) {
	c := component("app")
	c.Image, c.Replicas, c.Ports = "", -1, nil
	assert.Len(t, offline(t).Check(c), 3)
}
