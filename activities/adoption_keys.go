package activities

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/text"
	"github.com/loopwright/loopwright/internal/wire"
)

const (
	maxNamedPlaces = 10
	untilHealed    = "drift reports that, and the next heal or update of the node"
)

// SurveyKeys implements admission.Surveyor. It names the places where values differ, and never a value.
func (a *Activities) SurveyKeys(ctx context.Context, d store.NewDeployment, found *wire.AdoptedNode) (findings nodes.Findings, err error) {
	s, name := a.newSurveyor(store.Survey{DeploymentID: d.ID, Incarnation: d.Incarnation, Nodes: d.Plan.Nodes}), found.Components[0]
	for _, c := range d.Components {
		s.names[c.Node] = c.Name
	}
	c, err := s.foresee(ctx, found.Node, name)
	if err != nil || c.Config == nil {
		return findings, err
	}
	keys, err := a.keysOf(ctx, name)
	switch {
	case err != nil:
		return findings, err
	case keys.Config == nil:
		findings.Problemf("node %s has no configuration under the key %s: set consul.address to the Consul that Cloudify uses", found.Node, name)
		return findings, nil
	case keys.Mark != 0:
		findings.Problemf("the key %s belongs to a Loopwright already", name)
	}
	found.Keys = keyNames(name, keys)
	node := s.nodes[found.Node]
	for _, r := range node.Relationships {
		if direction, _ := nodes.StreamOf(r); direction == "" || nodes.ChannelKind(s.nodes[r.Target]) == "" || !nodes.HasStreams(node) {
			continue
		}
		if _, id := linkIn(keys, r.Target); id == "" {
			findings.Problemf("node %s cannot be adopted: the key %s:dmaap does not say who it is on %s", node.Name, name, r.Target)
		}
	}
	found.Differences = slices.Concat(found.Differences, s.compareConfiguration(c, keys), compareExtras(node, keys), s.comparePolicies(node, keys))
	return findings, nil
}

func keyNames(name string, keys kv.Snapshot) []string {
	names := []string{name}
	if keys.Event != nil {
		names = append(names, name+":policies/event")
	}
	for _, entry := range slices.Concat(keys.Policies, keys.Extras) {
		names = append(names, name+":"+entry.Key)
	}
	return names
}

func (s *surveyor) compareConfiguration(c nodes.Component, keys kv.Snapshot) (differences []string) {
	if places := differingPlaces("", c.Config, keys.Config); len(places) > 0 {
		if extra := len(places) - maxNamedPlaces; extra > 0 {
			places = append(places[:maxNamedPlaces], fmt.Sprintf("%d more places", extra))
		}
		differences = append(differences, fmt.Sprintf("its configuration is not the blueprint's at %s; %s overwrites it, so put what was edited by hand into the inputs or the blueprint first",
			text.OneLine(s.secrets.Masked(strings.Join(places, ", ")), maxMessageRunes), untilHealed))
	}
	if bytes.Contains(c.Config, []byte(unforeseen)) {
		differences = append(differences, "part of its configuration is known only during the adoption, and was not compared; if that differs, "+untilHealed+" rewrites it")
	}
	sealed := s.site.Secrets.SealJSON(secrets.ComponentScope(c.Name), c.Config, &s.secrets)
	if !bytes.Equal(sealed, c.Config) || bytes.Contains(extraIn(keys, "dmaap"), []byte(`"password"`)) {
		differences = append(differences, "its keys hold secrets in clear; the next update of the node seals them, after which only Loopwright's config binding can serve it")
	}
	return differences
}

// differingPlaces goes into objects, and takes anything else as a whole.
func differingPlaces(path string, wanted, held []byte) (places []string) {
	if kv.SameValue(wanted, held) {
		return nil
	}
	var want, have map[string]json.RawMessage
	if json.Unmarshal(wanted, &want) != nil || json.Unmarshal(held, &have) != nil || want == nil || have == nil {
		if bytes.Contains(wanted, []byte(unforeseen)) {
			return nil
		}
		return []string{cmp.Or(path, "its top")}
	}
	both := maps.Clone(want)
	maps.Copy(both, have)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		places = append(places, differingPlaces(path+"."+name, want[name], have[name])...)
	}
	return places
}

func compareExtras(node plan.Node, keys kv.Snapshot) []string {
	connected := slices.ContainsFunc(node.Relationships, func(r plan.Relationship) bool { return r.Is(nodes.ConnectedToType) })
	if connected && extraIn(keys, "rels") == nil {
		return []string{"it has no rels key, from which config binding fills {{...}}; " + untilHealed + " writes it"}
	}
	return nil
}

// comparePolicies finds those that no node names. Only the engine knows whether a filter still selects them.
func (s *surveyor) comparePolicies(node plan.Node, keys kv.Snapshot) (differences []string) {
	held, fate := heldPolicies(keys), "it stays as it is, and gets no updates"
	for _, name := range node.DependsOn {
		switch target := s.nodes[name]; {
		case target.Is(nodes.PolicyFilterType), nodes.IsPolicy(target) && plan.Deferred(target.Properties):
			return nil
		case nodes.IsPolicy(target):
			if wanted, _ := nodes.DecodePolicy(target); wanted.ID != "" {
				fate = "it is withdrawn once the adoption has succeeded"
				delete(held, wanted.ID)
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(held)) {
		differences = append(differences, fmt.Sprintf("it has the policy %s, which the blueprint does not ask for; %s", id, fate))
	}
	return differences
}
