package nodes

import (
	"encoding/json"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/plan"
)

const (
	maxNameLength = 63
	maxReplicas   = 1000
)

var (
	usableName      = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`)
	notInDockerName = regexp.MustCompile(`[^A-Za-z0-9._-]`)
	notInName       = regexp.MustCompile(`[^a-z0-9-]`)
)

// Component is a containerized node.
type Component struct {
	runtime.Component
	// Config is what config binding serves. It is nil for a type that has none.
	Config []byte
	// MaxWait is nil if the blueprint sets no limit on becoming ready, and 0 if it lifts the site's.
	MaxWait *time.Duration
	// Location is the location_id, if any.
	Location string
	// Tags go with its entry in the service catalog.
	Tags []string
	// ForDocker is true for the types that run on the host that they are contained in.
	ForDocker bool
}

// DecodeComponent reads one instance of a containerized node.
func DecodeComponent(node plan.Node, owner runtime.Owner) (Component, Findings) {
	var findings Findings
	s := stages{
		node:    node,
		created: field{value: atCreate(node), findings: &findings},
		started: field{value: atStart(node), findings: &findings},
		start:   field{value: node.OperationInputs["start"], findings: &findings},
	}
	s.docker = s.created.section("docker_config")
	resources := s.started.section("resource_config")

	c := Component{Component: runtime.Component{
		Owner:         owner,
		Name:          s.name(owner.ID),
		DNSName:       s.started.get("dns_name").text(),
		Image:         strings.TrimSpace(s.started.get("image").requiredText()),
		AlwaysPull:    s.started.get("always_pull_image").flag(),
		Replicas:      s.started.get("replicas").integer(1, maxReplicas),
		Env:           s.env(),
		Ports:         s.ports(),
		Readiness:     decodeProbe(s.docker.section("healthcheck")),
		Liveness:      decodeProbe(s.docker.section("livehealthcheck")),
		Requests:      resources.section("requests").texts(),
		Limits:        resources.section("limits").texts(),
		CertDirectory: s.started.section("tls_info").get("cert_directory").text(),
		Volumes:       s.volumes(),
		AddOns:        s.addOns(),
		PolicyScript:  decodePolicyScript(s.docker.get("policy")),
	}}
	c.Location, c.ForDocker, c.Tags = s.started.get("location_id").text(), isDocker(node), []string{owner.Deployment}
	if serviceID := s.started.get("service_id").text(); serviceID != "" {
		c.Tags = append(c.Tags, serviceID)
	}
	if !isAny(node, ApplicationType, dockerApplicationType) {
		c.Config = s.config()
	}
	if seconds := s.started.get("max_wait").integer(-1, math.MaxInt32); seconds >= 0 {
		c.MaxWait = new(time.Duration(seconds) * time.Second)
	}
	if c.ForDocker {
		s.forDocker(&c)
	}
	return c, findings
}

// atCreate returns a node's properties under the inputs of its create.
func atCreate(node plan.Node) map[string]any {
	return merge(node.Properties, node.OperationInputs["create"])
}

// atStart returns those under the inputs of its start.
func atStart(node plan.Node) map[string]any {
	return merge(atCreate(node), node.OperationInputs["start"])
}

// stages holds a node's settings as they stand after each lifecycle operation.
type stages struct {
	node    plan.Node
	created field // the properties, under the inputs of create
	started field // those, under the inputs of start
	start   field // the inputs of start alone
	docker  field
}

func (s stages) config() []byte {
	config := s.created.get("application_config")
	if config.value == nil || config.value == "" {
		return []byte("{}")
	}
	document := config.document()
	if !json.Valid(document) {
		config.mustBe("a map, or JSON text")
	}
	return document
}

// forDocker applies what only the Docker types did.
func (s stages) forDocker(c *Component) {
	if c.Replicas != 1 {
		s.started.findings.Warningf("replicas is ignored: a Docker node is one container")
	}
	c.Replicas = 1
	c.RemoveImage = field{value: s.node.OperationInputs["stop"], findings: s.started.findings}.get("cleanup_image").flag()
	if _, set := c.Env["SERVICE_TAGS"]; !set {
		c.Env["SERVICE_TAGS"] = strings.Join(c.Tags, ",")
	}
}

func (s stages) name(ownerID string) string {
	given := s.created.get("service_component_name_override")
	if isAny(s.node, platformType, ApplicationType, dockerPlatformType, dockerApplicationType) {
		given = s.created.get("name")
		given.requiredText()
	}
	kind := s.created.get("service_component_type")
	if given.deferred() || kind.deferred() {
		s.created.findings.Problemf("the component's name must be known before the install starts, so it cannot come from get_attribute or get_secret")
	}
	if name := given.text(); name != "" {
		if !usableName.MatchString(name) {
			given.mustBe("up to 63 letters, digits, dots, hyphens and underscores, starting with a letter or digit")
		}
		return name
	}
	if isDocker(s.node) {
		name := ownerID + "_" + notInDockerName.ReplaceAllString(kind.text(), "")
		return name[:min(len(name), maxNameLength)]
	}
	name := "s" + ownerID + "-" + notInName.ReplaceAllString(strings.ToLower(strings.ReplaceAll(kind.text(), "_", "-")), "")
	return strings.TrimRight(name[:min(len(name), maxNameLength)], "-")
}

func (s stages) env() map[string]string {
	env := map[string]string{}
	for _, layer := range []field{s.created, s.docker, s.start} {
		maps.Copy(env, layer.section("envs").texts())
	}
	return env
}

// list gathers ports or volumes. Those given to start replace all earlier ones, except on Docker.
func (s stages) list(name string) []field {
	if isDocker(s.node) {
		return slices.Concat(s.docker.get(name).items(), s.created.get(name).items(), s.start.get(name).items())
	}
	if given := s.start.get(name); given.value != nil || s.node.Is(platformType) {
		return given.items()
	}
	return slices.Concat(s.docker.get(name).items(), s.created.get(name).items())
}

func (s stages) ports() []runtime.Port {
	var ports []runtime.Port
	for _, item := range s.list("ports") {
		if port, ok := decodePort(item); ok {
			ports = addPort(ports, port)
		}
	}
	if container := s.started.get("container_port").integer(0, math.MaxUint16); container != 0 {
		ports = addPort(ports, runtime.Port{Container: container, Host: s.started.get("host_port").integer(0, math.MaxUint16)})
	}
	return ports
}
