package activities

import (
	"context"
	"hash/fnv"
	"maps"
	"net"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

const (
	selectDockerHost = "SelectDockerHost"
	// selectedAttribute has the name that DCAE gave it.
	selectedAttribute = "service_component_name"
	// engineAttribute is the address of a host that was found in the catalog.
	engineAttribute = "engine_host"
)

// DockerHosts is a site's Docker engines.
type DockerHosts struct {
	Named map[string]DockerHost
	// Containerized names the host that runs containerized types for which there is no cluster.
	Containerized string
	// Discovered, unless nil, reaches the hosts that are only in the service catalog.
	Discovered interface {
		// At returns the engine on a host.
		At(host string) (runtime.Runtime, error)
		// Recall returns the engine that had a Target, if At could have returned it.
		Recall(target string) (runtime.Runtime, bool)
	}
}

// DockerHost is an engine, and the location ids that it serves.
type DockerHost struct {
	Runtime   runtime.Runtime
	Locations []string
	// Pool defaults to RuntimePool.
	Pool string
}

func (h DockerHost) placement() placement { return placed(h.Runtime, h.Pool) }

func (h DockerHosts) locations() map[string][]string {
	locations := make(map[string][]string, len(h.Named))
	for name, host := range h.Named {
		locations[name] = host.Locations
	}
	return locations
}

func matchingHosts(locations map[string][]string, search, location string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(locations)), func(name string) bool {
		return !strings.Contains(name, search) || location != "" && !slices.Contains(locations[name], location)
	})
}

// choose picks among candidates by a hash of the owner. That spreads deployments
// as a random choice would, and gives every attempt the same answer.
func choose(wanted nodes.DockerHost, owner runtime.Owner, locations map[string][]string) (name string, found bool) {
	if wanted.Override != "" {
		_, found = locations[wanted.Override]
		return wanted.Override, found
	}
	candidates := matchingHosts(locations, wanted.Search, wanted.Location)
	if len(candidates) == 0 {
		return "", false
	}
	hash := fnv.New32a()
	hash.Write([]byte(owner.ID))
	return candidates[hash.Sum32()%uint32(len(candidates))], true
}

func dockerHostDomain() domain {
	return domain{
		nodeTypes: map[string]func(*draft){nodes.DockerHostType: draftDockerHost},
		steps:     map[string]stepFunc{selectDockerHost: (*step).selectDockerHost},
	}
}

func draftDockerHost(d *draft) {
	wanted, hosts := read(d, nodes.DecodeDockerHost), d.site.Runtimes.Docker
	d.add(creating, selectDockerHost, WorkflowPool, "Select a Docker host for %s", d.node.Name)
	if _, found := choose(wanted, d.owner, hosts.locations()); !found && hosts.Discovered == nil && !plan.Deferred(d.node.Properties) {
		d.Problemf("there is no Docker host %s: add it under docker.hosts, or set docker.discover", wanted)
	}
}

func (s *step) selectDockerHost(ctx context.Context) error {
	wanted, _, err := decodeNode(ctx, s, nodes.DecodeDockerHost)
	if err != nil {
		return err
	}
	hosts := s.site.Runtimes.Docker
	name, found := choose(wanted, s.owner(), hosts.locations())
	if !found && hosts.Discovered != nil {
		if name, found, err = s.discoverDockerHost(ctx, wanted); err != nil {
			return err
		}
	}
	if !found {
		return fault.Permanentf("there is no Docker host %s: add it under docker.hosts, or register it in the service catalog", wanted)
	}
	s.report(ctx, store.Info, s.instance.Node+" is Docker host "+name)
	return s.set(ctx, selectedAttribute, name)
}

func (s *step) discoverDockerHost(ctx context.Context, wanted nodes.DockerHost) (name string, found bool, err error) {
	services, err := ask(ctx, s, s.site.KV.Services)
	if name, found = choose(wanted, s.owner(), services); err != nil || !found {
		return "", false, err
	}
	address, err := ask(ctx, s, func(ctx context.Context) (string, error) { return s.site.KV.Locate(ctx, name) })
	if err != nil || address == "" {
		return "", false, err
	}
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return "", false, err
	}
	return name, true, s.set(ctx, engineAttribute, host)
}

// hostOf follows a Docker component's containment to the instance that selects its host.
func hostOf(node plan.Node, number int, find func(name string) (plan.Node, error)) (plan.Node, store.Instance, error) {
	for _, relationship := range node.Relationships {
		if !relationship.Is(nodes.ContainedInType) {
			continue
		}
		host, err := find(relationship.Target)
		if err != nil || host.Is(nodes.DockerHostType) {
			return host, store.Instance{Node: host.Name, Number: number % max(host.Instances, 1)}, err
		}
	}
	return plan.Node{}, store.Instance{}, fault.Permanentf("a Docker container needs a component_contained_in relationship to a SelectedDockerHost, or to be contained in a Compute node that names a cloud")
}

// plannedDockerHost has no host if that is only known at run time.
func (d *draft) plannedDockerHost() (placement, error) {
	host, instance, err := hostOf(d.node, d.instance.Number, func(name string) (plan.Node, error) { return d.nodes[name], nil })
	if err != nil || plan.Deferred(host.Properties) {
		return placement{}, err
	}
	wanted, _ := nodes.DecodeDockerHost(host) // that node's own draft reports its problems
	name, _ := choose(wanted, d.ownerOf(d.deploymentID, d.incarnation, instance), d.site.Runtimes.Docker.locations())
	return d.site.Runtimes.Docker.Named[name].placement(), nil
}

func (s *step) dockerHost(ctx context.Context, node plan.Node) (placement, error) {
	_, instance, err := hostOf(node, s.instance.Number, func(name string) (plan.Node, error) { return s.store.Node(ctx, s.operation.Incarnation, name) })
	if err != nil {
		return placement{}, err
	}
	var name, address string
	if _, err := s.get(ctx, instance, selectedAttribute, &name); err != nil {
		return placement{}, err
	}
	hosts := s.site.Runtimes.Docker
	if host, found := hosts.Named[name]; found {
		return host.placement(), nil
	}
	if found, err := s.get(ctx, instance, engineAttribute, &address); err != nil {
		return placement{}, err
	} else if !found || hosts.Discovered == nil {
		return placement{}, fault.Permanentf("Docker host %s is no longer in the configuration", name)
	}
	host, err := hosts.Discovered.At(address)
	return placed(host, RuntimePool), err
}
