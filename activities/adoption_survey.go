package activities

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"go.temporal.io/sdk/temporal"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/text"
)

// SurveyClusters takes the incarnation of a store.Survey, and answers it for the clusters of the pool that it runs in.
const SurveyClusters = "SurveyClusters"

const (
	// maxLabelBytes is where Cloudify cut a node's name.
	maxLabelBytes = 63
	// unforeseen stands for a value that only the steps of the adoption find out.
	unforeseen = "(known only during the adoption)"
)

// isKubernetes also tells where there are no credentials, and so no runtime.Adopter.
func isKubernetes(target string) bool { return strings.HasPrefix(target, "kubernetes:") }

// cluster returns where the draft's component runs, if that is on Kubernetes.
func (d *draft) cluster() (at placement, found bool) {
	if d.component == nil || d.component.ForDocker || d.node.Machine != "" {
		return at, false
	}
	at, err := d.site.Runtimes.place(*d.component)
	return at, err == nil && isKubernetes(at.host.Target())
}

// surveyor looks at a deployment that is not in the store yet.
type surveyor struct {
	*layout
	all []plan.Node
	// names are those of the components, by node.
	names   map[string]string
	secrets secrets.Set
}

func (p *Planner) newSurveyor(survey store.Survey) *surveyor {
	return &surveyor{layout: p.layOut(survey.DeploymentID, survey.Incarnation, survey.Nodes), all: survey.Nodes, names: map[string]string{}}
}

func (a *Activities) surveyClusters(ctx context.Context, incarnation string) error {
	defer keepAlive(ctx)()
	survey, err := a.store.Survey(ctx, incarnation, ownPool(ctx))
	if errors.Is(err, store.ErrNotFound) {
		return nil // its caller has gone
	} else if err != nil {
		return err
	}
	s := a.newSurveyor(survey)
	found, err := s.search(ctx, ownPool(ctx), a.settings.CallTimeout)
	if err != nil {
		message := text.OneLine(s.secrets.Masked(err.Error()), maxMessageRunes)
		return temporal.NewApplicationErrorWithOptions(message, Refused, temporal.ApplicationErrorOptions{NonRetryable: fault.IsPermanent(err)})
	}
	return a.store.AnswerSurvey(ctx, incarnation, ownPool(ctx), found)
}

// search looks in each cluster of a pool in which the plan runs something.
func (s *surveyor) search(ctx context.Context, pool string, patience time.Duration) (found []store.Sighting, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	clusters, planned := map[string]runtime.Runtime{}, map[string][]string{}
	for _, node := range s.all {
		if at, there := s.draft(node, 0).cluster(); there && at.pool == pool && node.Instances > 0 {
			target := at.host.Target()
			clusters[target], planned[target] = at.host, append(planned[target], node.Name)
		}
	}
	for _, target := range slices.Sorted(maps.Keys(clusters)) {
		here, err := s.searchCluster(ctx, clusters[target], planned[target])
		if err != nil {
			return nil, err
		}
		found = append(found, here...)
	}
	return found, nil
}

func (s *surveyor) searchCluster(ctx context.Context, cluster runtime.Runtime, planned []string) ([]store.Sighting, error) {
	adopter, err := adopterOf(cluster)
	if err != nil {
		return nil, err
	}
	foreign, err := adopter.Discover(ctx, s.deploymentID)
	if err != nil {
		return nil, err
	}
	found := make([]store.Sighting, len(foreign))
	for i, f := range foreign {
		found[i] = store.Sighting{Node: f.Node, Name: f.Name, Owned: f.OwnerID != "", Objects: f.Objects}
		if j := slices.IndexFunc(planned, func(node string) bool { return node[:min(len(node), maxLabelBytes)] == f.Node }); j >= 0 {
			if c := s.draft(s.nodes[planned[j]], 0).component; c.DNSName == f.Name {
				found[i].Name = c.Name
			}
			found[i].Node, found[i].Planned, s.names[planned[j]] = planned[j], true, found[i].Name
		}
	}
	for i := range found {
		if found[i].Planned && !found[i].Owned {
			if err := s.compare(ctx, adopter, foreign[i], &found[i]); err != nil {
				return nil, err
			}
		}
	}
	return found, nil
}

// compare completes a sighting with how the component differs from the plan.
func (s *surveyor) compare(ctx context.Context, adopter runtime.Adopter, running runtime.Foreign, found *store.Sighting) error {
	c, err := s.foresee(ctx, found.Node, found.Name)
	if err != nil {
		return err
	}
	if running.Image != c.Image {
		found.Differences = append(found.Differences, fmt.Sprintf("it runs the image %s, not the blueprint's %s; that is kept as an override", running.Image, s.secrets.Masked(c.Image)))
		c.Image, found.Running.Image = running.Image, running.Image
	}
	if running.Replicas != c.Replicas && running.Replicas > 0 {
		found.Differences = append(found.Differences, fmt.Sprintf("its number of replicas is %d, not the blueprint's %d; that is kept as an override", running.Replicas, c.Replicas))
		c.Replicas, found.Running.Replicas = running.Replicas, running.Replicas
	}
	differences, err := adopter.Compare(ctx, c.Component)
	unknown := slices.DeleteFunc(slices.Sorted(maps.Keys(c.Env)), func(name string) bool { return !strings.Contains(c.Env[name], unforeseen) })
	differences = slices.DeleteFunc(differences, func(line string) bool {
		return slices.ContainsFunc(unknown, func(name string) bool { return strings.HasPrefix(line, "variable "+name+" has another value") })
	})
	for i, difference := range differences {
		differences[i] = s.secrets.Masked(difference) + "; a heal leaves that, and an update that changes the pods, their number or their ports makes that part as the blueprint says"
	}
	if len(unknown) > 0 {
		differences = append(differences, "the values of "+strings.Join(unknown, ", ")+" are known only during the adoption, and were not compared")
	}
	found.Differences = append(found.Differences, differences...)
	return err
}

// foresee returns a node's component under the name that it was found by, with its run-time functions evaluated as far as they can be.
func (s *surveyor) foresee(ctx context.Context, nodeName, name string) (nodes.Component, error) {
	lookup := plan.Lookup{
		Plan: nodes.AsStarted(s.all), Attribute: s.attribute,
		Input: func(reference string) (any, error) {
			return s.site.Secrets.RevealInput(s.incarnation, reference, &s.secrets)
		},
		Secret: func(name string) (string, error) {
			value, err := s.site.Secrets.Reveal(ctx, name)
			s.secrets.Add(value)
			return value, err
		},
	}
	var failure error
	resolve := func(values map[string]any) map[string]any {
		resolved, err := plan.Resolve(values, nodeName, lookup)
		failure = errors.Join(failure, err)
		values, _ = resolved.(map[string]any)
		return values
	}
	node := s.nodes[nodeName]
	node.Properties, node.OperationInputs = resolve(node.Properties), maps.Clone(node.OperationInputs)
	for operation, inputs := range node.OperationInputs {
		node.OperationInputs[operation] = resolve(inputs)
	}
	// A stand-in need not be of the type that its place asks for. The adoption's own steps report real problems.
	c, _ := nodes.DecodeComponent(node, s.ownerOf(s.deploymentID, s.incarnation, store.Instance{Node: nodeName}))
	c.Name, c.SecretEnv = name, secretEnv(c.Env, s.secrets.In)
	return c, failure
}

// attribute returns nil where a property of the node answers.
func (s *surveyor) attribute(node string, path []any) (any, error) {
	name := plan.Text(path[0])
	if known, found := s.names[node]; found && (name == "service_component_name" || name == "name") {
		return known, nil
	}
	if nodes.Setting(s.nodes[node], name) != nil {
		return nil, nil
	}
	return unforeseen, nil
}
