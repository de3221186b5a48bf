package servicetypes

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/homing"
)

// Cycle says how the subject comes to need itself, in the form "node NAME: ...",
// or returns "" if it does not. Only a plan that both takes and gives makes it read the catalogue.
func (c *Catalog) Cycle(ctx context.Context, subject Subject) (string, error) {
	own := service{name: subject.Name, trade: tradeOf(subject.Plan)}
	if len(own.demands) == 0 || len(own.providers) == 0 {
		return "", nil
	}
	m, err := c.market(ctx, subject.Providers)
	if err != nil {
		return "", err
	}
	return m.cycle(own), nil
}

// dependency is a demand that only services in question can meet: any one of those at these indexes.
type dependency struct {
	demand homing.Demand
	on     []int
}

func (m market) cycle(subject service) string {
	if len(subject.demands) == 0 || len(subject.providers) == 0 {
		return ""
	}
	services := m.inQuestion(subject)
	waits := make([][]dependency, len(services))
	for i, s := range services {
		for _, demand := range s.demands {
			if on := m.onlyServers(demand, services); len(on) > 0 {
				waits[i] = append(waits[i], dependency{demand, on})
			}
		}
	}
	dropSatisfiable(waits)

	path := pathToFirst(waits, 0, map[int]bool{})
	if path == nil {
		return ""
	}
	links := make([]string, len(path))
	for i, step := range path {
		links[i] = fmt.Sprintf("needs a %s, which is %s", homing.Describe(step.demand.Need), services[step.to].name)
	}
	return fmt.Sprintf("node %s: providers form a cycle, so none can be installed first: %s %s",
		path[0].demand.Node, subject.name, strings.Join(links, "; that "))
}

// inQuestion has the subject first, in place of its other versions, and then the highest version of every other name.
func (m market) inQuestion(subject service) []service {
	services := []service{subject}
	places := map[string]int{}
	for _, s := range m.services {
		switch i, seen := places[s.name]; {
		case s.name == subject.name, s.mappedTo != "" && s.mappedTo == subject.mappedTo:
		case !seen:
			places[s.name] = len(services)
			services = append(services, s)
		case s.version > services[i].version:
			services[i] = s
		}
	}
	return services
}

// onlyServers returns the services that can meet a demand. It returns none if the
// demand leaves the type open, and a providing type is known that none of them has.
func (m market) onlyServers(demand homing.Demand, services []service) (servers []int) {
	var kinds []string
	for i, s := range services {
		if serving := kindsServing(demand, s.providers); len(serving) > 0 {
			servers, kinds = append(servers, i), append(kinds, serving...)
		}
	}
	if slices.Contains(kinds, demand.Need.ProviderType) {
		return servers
	}
	for _, known := range slices.Concat(demand.Need.ProvidingTypes, kindsServing(demand, m.running)) {
		if !slices.Contains(kinds, known) {
			return nil
		}
	}
	return servers
}

// dropSatisfiable leaves the dependencies that no order of installs can meet.
func dropSatisfiable(waits [][]dependency) {
	installable := func(i int) bool { return len(waits[i]) == 0 }
	for progress := true; progress; {
		progress = false
		for i, before := range waits {
			waits[i] = slices.DeleteFunc(before, func(d dependency) bool { return slices.ContainsFunc(d.on, installable) })
			progress = progress || len(waits[i]) < len(before)
		}
	}
}

type step struct {
	demand homing.Demand
	to     int
}

// pathToFirst returns the steps from a service to the one at index 0, or nil.
func pathToFirst(waits [][]dependency, from int, visited map[int]bool) []step {
	visited[from] = true
	for _, d := range waits[from] {
		for _, to := range d.on {
			if to == 0 {
				return []step{{d.demand, to}}
			}
			if visited[to] {
				continue
			}
			if rest := pathToFirst(waits, to, visited); rest != nil {
				return slices.Insert(rest, 0, step{d.demand, to})
			}
		}
	}
	return nil
}
