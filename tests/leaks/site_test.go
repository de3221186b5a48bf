// Package leaks_test provisions machines with the real binary while all that can go wrong does,
// and then asks the cloud itself what is left. The cloud is moto, and sshd hosts stand in for its instances.
package leaks_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/ec2test"
	"github.com/loopwright/loopwright/tests/testbed/sshdtest"
)

var programs harness.Programs

func TestMain(m *testing.M) {
	defer programs.Remove()
	m.Run()
}

const (
	callTimeout = 2 * time.Second
	// lag is what the server is told of the cloud. No fault puts anything off for longer than twice the delay.
	lag   = 4 * time.Second
	delay = 1500 * time.Millisecond
	never = 10 * 365 * 24 * time.Hour
)

// template is a kind of machine, which every cloud offers.
type template struct {
	name      string
	volumes   int
	elasticIP bool
	timeout   time.Duration
	script    string
}

func templates() (plain, public, slow, stuck template) {
	const ample = 10 * time.Minute
	return template{name: "plain", volumes: 1, timeout: ample, script: "true"},
		template{name: "public", volumes: 2, elasticIP: true, timeout: ample, script: "true"},
		template{name: "slow", volumes: 1, elasticIP: true, timeout: 20 * time.Second, script: `[ "$LOOPWRIGHT_ATTEMPT" != 1 ] || sleep 3600`},
		template{name: "stuck", volumes: 1, elasticIP: true, timeout: ample, script: "sleep 3600"}
}

type object = map[string]any

func (k template) settings(image string, hosts *sshdtest.Hosts) object {
	return object{
		"image": image, "hardware": ec2test.Hardware, "zones": []string{ec2test.ZoneA, ec2test.ZoneB},
		"volumes": slices.Repeat([]object{{"size_gib": 8}}, k.volumes), "public_address": k.elasticIP,
		"ssh":     object{"user": hosts.User, "key_file": hosts.KeyFile, "port": hosts.Port, "address": "private"},
		"install": []object{{"inline": k.script}}, "timeout": k.timeout.String(), "attempts": 20, "backoff": "100ms",
	}
}

// site is a server and its clouds.
type site struct {
	*harness.Server
	t      *testing.T
	clouds []*ec2test.Cloud
}

func cloudName(i int) string { return fmt.Sprint("cloud", i) }

func newSite(t *testing.T, clouds int, sweepInterval time.Duration) *site {
	hosts := sshdtest.Start(t, "127.79.0.1", "127.79.0.2")
	s, accounts := &site{t: t}, object{}
	for i := range clouds {
		// Many instances share each host, so a release that went by address would end the wrong one.
		c := ec2test.Start(t, slices.Repeat(hosts.Addresses, provisions)...)
		offered := object{}
		plain, public, slow, stuck := templates()
		for _, k := range []template{plain, public, slow, stuck} {
			offered[k.name] = k.settings(c.Image, hosts)
		}
		s.clouds = append(s.clouds, c)
		accounts[cloudName(i)] = object{"driver": "ec2", "visibility_lag": lag.String(), "templates": offered, "ec2": object{
			"region": ec2test.Region, "endpoint": c.URL, "access_key_id": ec2test.AccessKeyID, "secret_access_key": ec2test.SecretAccessKey,
		}}
	}
	s.Server = harness.Serve(t, programs.Path(t, "./cmd/loopwright"), harness.Options{Config: harness.JSON(t, object{
		"clouds":     accounts,
		"operations": object{"call_timeout": callTimeout.String(), "visibility_lag": lag.String()},
		"machines":   object{"sweep_interval": sweepInterval.String(), "watch_interval": never.String()},
	})})
	return s
}

// place is a Compute node with one machine. No two have the same name, so an instance's name tells its place.
type place struct {
	node  string
	cloud int
	template
}

func (s *site) install(id string, places ...place) harness.Operation {
	var blueprint strings.Builder
	blueprint.WriteString("tosca_definitions_version: cloudify_dsl_1_3\nimports: [https://www.getcloudify.org/spec/cloudify/4.5.5/types.yaml]\nnode_templates:\n")
	for _, p := range places {
		fmt.Fprintf(&blueprint, "  %s: {type: cloudify.nodes.Compute, properties: {cloud: %s, template: %s}}\n", p.node, cloudName(p.cloud), p.name)
	}
	return s.Install(id, s.RegisterType(blueprint.String()), nil)
}

// machine is what the server has on record.
type machine struct {
	ID, Node, Cloud, State, Cause, Problem string
	CloudID                                string `json:"cloud_id"`
	Attempt                                int
}

func (s *site) machines(query string) []machine {
	return harness.Get[struct{ Machines []machine }](s.t, s.URL("/api/v1/machines?limit=1000&"+query)).Machines
}
