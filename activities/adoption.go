package activities

import (
	"context"
	"errors"
	"slices"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

// An adoption is an install whose steps put marks on what is there, in the place of making
// it. A disown is an uninstall of those marks. See store.MarkKind.

const (
	adoptRegistration  = "AdoptInInventory"
	adoptConfiguration = "AdoptConfiguration"
	adoptComponent     = "AdoptComponent"
	adoptChannel       = "AdoptTopicOrFeed"
	adoptMember        = "AdoptPublisherOrSubscriber"
	adoptDatabase      = "AdoptDatabase"
)

func (a *Activities) registerAdoption(register func(name string, run any)) {
	register(SurveyClusters, a.surveyClusters)
}

func adoptionDomain() domain {
	unmarked := func(*step, context.Context, store.Resource) error { return nil }
	return domain{
		steps: map[string]stepFunc{
			adoptRegistration: (*step).adoptRegistration, adoptConfiguration: (*step).adoptConfiguration, adoptComponent: (*step).adoptComponent,
			adoptChannel: (*step).adoptChannel, adoptMember: (*step).adoptMember, adoptDatabase: (*step).adoptDatabase,
		},
		resources: map[string]resourceKind{
			store.MarkKind(registrationKind):  {"DisownInInventory", WorkflowPool, "Give back %s in Inventory", (*step).disownRegistration},
			store.MarkKind(configurationKind): {"DisownConfiguration", WorkflowPool, "Give back the configuration of %s", (*step).disownConfiguration},
			store.MarkKind(componentKind):     {"DisownComponent", RuntimePool, "Give back %s", (*step).disownComponent},
			store.MarkKind(channelKind):       {"DisownTopicOrFeed", WorkflowPool, "Give back %s", unmarked},
			store.MarkKind(memberKind):        {"DisownPublisherOrSubscriber", WorkflowPool, "Give back %s", unmarked},
		},
	}
}

// adoptionSteps turns the steps of an install into those of an adoption. It also returns those that have no counterpart.
func (d *draft) adoptionSteps() (steps, impossible []Step) {
	for _, step := range d.steps() {
		instead := func(activity, title string, args ...any) {
			adopting := newStep(activity, step.Pool, d.instance, title, args...)
			adopting.Relationship = step.Relationship
			steps = append(steps, adopting)
		}
		switch step.Activity {
		case fetchPolicy, fetchPolicies, checkDatabaseCluster, registerComponent:
			steps = append(steps, step)
		case publishFirstConfiguration, prepareSubscription: // they only get a component through its start
		case publishConfiguration:
			instead(adoptConfiguration, "Adopt the configuration and policies of %s", d.node.Name)
		case startComponent:
			instead(adoptComponent, "Adopt %s", d.node.Name)
		case provideChannel:
			instead(adoptChannel, "Find %s %s", nodes.ChannelKind(d.node), d.node.Name)
		case joinStream:
			instead(adoptMember, "Adopt the link of %s to %s", d.node.Name, d.node.Relationships[step.Relationship].Target)
		case provideDatabase:
			instead(adoptDatabase, "Log in to the database of %s", d.node.Name)
		default:
			impossible = append(impossible, step)
		}
	}
	return steps, impossible
}

func (l *layout) adoptionTasks(all []plan.Node) []Task {
	return graph(all, func(node plan.Node, instance store.Instance) []Step {
		if instance.Node == "" {
			return []Step{newStep(adoptRegistration, WorkflowPool, instance, "Adopt %s in Inventory", l.deploymentID)}
		}
		steps, _ := l.draft(node, instance.Number).adoptionSteps() // admission has refused the others
		return steps
	})
}

// finishAdoption also subscribes the components, so that no policy is written to one that may yet be given back.
func (a *Activities) finishAdoption(ctx context.Context, o store.Operation) (store.Operation, error) {
	components, err := a.store.Components(ctx, o.Incarnation)
	if err != nil {
		return o, err
	}
	var subscriptions []delivery.Subscription
	for _, c := range components {
		var subscription delivery.Subscription
		if err := a.store.Attribute(ctx, o.Incarnation, c.Instance, subscriptionAttribute, &subscription); err == nil {
			subscriptions = append(subscriptions, subscription)
		} else if !errors.Is(err, store.ErrNotFound) {
			return o, err
		}
	}
	return a.store.FinishAdoption(ctx, o.ID, func(q database.Querier) error {
		return a.ledger.SubscribeWithin(ctx, q, o.Incarnation, subscriptions)
	})
}

// ReviewAdoption implements admission.Surveyor.
func (p *Planner) ReviewAdoption(d store.NewDeployment) (pools []string, findings nodes.Findings) {
	l := p.layOut(d.ID, d.Incarnation, d.Plan.Nodes)
	for _, node := range d.Plan.Nodes {
		if node.Instances == 0 {
			continue
		}
		draft := l.draft(node, 0)
		if obstacle := draft.obstacleToAdoption(); obstacle != "" {
			findings.Problemf("node %s, of type %s, cannot be adopted: %s", node.Name, node.Type, obstacle)
		} else if at, found := draft.cluster(); found {
			pools = append(pools, at.pool)
		}
		if channel, _ := nodes.DecodeChannel(node); nodes.ChannelKind(node) != "" && !channel.MustExist {
			findings.Warningf("node %s: the %s is used as it is, and uninstalling will not delete it", node.Name, channel.Kind)
		}
		if db, _ := nodes.DecodeDatabase(node); node.Is(nodes.DatabaseType) && !db.UseExisting {
			findings.Warningf("node %s: the database is used as it is, which takes its server's cloudify_key, and uninstalling will not drop it", node.Name)
		}
	}
	if p.site.BindingTokens {
		findings.Problemf("config_binding.require_token is set, and pods that are running have no token: unset it until all is adopted, then set it and heal, which replaces the pods")
	}
	return slices.Compact(slices.Sorted(slices.Values(pools))), findings
}

func (d *draft) obstacleToAdoption() string {
	steps, impossible := d.adoptionSteps()
	_, onKubernetes := d.cluster()
	channel, _ := nodes.DecodeChannel(d.node)
	switch {
	case d.component != nil && !onKubernetes:
		return "it does not run on Kubernetes"
	case d.node.Is(nodes.ApplicationType):
		return "Cloudify puts no labels on that type"
	case len(impossible) > 0:
		return "only Cloudify knows the outcome of the step \"" + impossible[0].Title + "\""
	case d.node.Instances > 1 && len(steps) > 0:
		return "it has more than one instance"
	case nodes.ChannelKind(d.node) != "" && channel.ID+channel.Name == "" && !plan.Deferred(d.node.Properties):
		return "Cloudify made up its name; write that name into the blueprint"
	}
	return ""
}

// ReviewDisown implements admission.Surveyor.
func (*Planner) ReviewDisown(resources []store.Resource) (marked []string, findings nodes.Findings) {
	for _, r := range resources {
		switch r.Kind {
		case componentKind:
			if !isKubernetes(r.Target) {
				findings.Problemf("node %s does not run on Kubernetes", r.Node)
			}
		case configurationKind:
			findings.Warningf("node %s: Loopwright's config binding stops serving it, unless config_binding.other_components has its name", r.Node)
		case registrationKind, memberKind, channelKind, databaseUseKind:
		case catalogEntryKind, databaseKind:
			findings.Warningf("the %s %s stays, and goes on naming Loopwright as its maker", r.Kind, r.Name)
		default:
			findings.Problemf("node %s has a %s, which nothing else could remove", r.Node, r.Kind)
		}
	}
	findings.Problems = slices.Compact(findings.Problems)
	return []string{registrationKind, configurationKind, componentKind}, findings
}
