package activities

import (
	"context"
	"errors"
	"strings"

	"github.com/loopwright/loopwright/drivers/drift"
	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/store"
)

const (
	republishConfiguration = "RepublishConfiguration"
	reviseInInventory      = "ReviseInInventory"
)

func revisionDomain() domain {
	return domain{steps: map[string]stepFunc{republishConfiguration: (*step).republish, reviseInInventory: (*step).reregister}}
}

// republish brings the keys of a running component up to date. It writes no policy itself: the ledger owns those.
func (s *step) republish(ctx context.Context) error {
	if published, err := s.made(ctx, configurationKind, s.site.KV.Target()); err != nil {
		return err
	} else if !published {
		return s.publishAndSubscribe(ctx)
	}
	component, node, err := s.component(ctx)
	if err != nil {
		return err
	}
	subscription, err := s.gatherPolicies(ctx, node)
	if err != nil {
		return err
	}
	subscription.Claim, subscription.Script = claimOf(component), component.PolicyScript
	settings, err := s.wantedSettings(ctx, component, node)
	if err != nil {
		return err
	}
	differences, err := s.inspectKeys(ctx, settings, nil)
	if err != nil {
		return err
	}
	// The subscription changes under the same fence as the keys, so that no late attempt undoes the way back.
	var resubscribed bool
	if err := s.writeKeys(ctx, settings.Claim, func(ctx context.Context) (err error) {
		if err = s.site.KV.Reconfigure(ctx, settings); err == nil {
			resubscribed, err = s.ledger.Resubscribe(ctx, s.operation.Incarnation, subscription)
		}
		return err
	}); err != nil {
		return err
	}
	s.reportCorrected(ctx, differences)
	if resubscribed {
		s.report(ctx, store.Info, "Changed the policy subscription of "+component.Name)
	}
	return s.awaitPolicies(ctx, settings, subscription)
}

// made reports whether the instance is known to have made a resource under its node's name.
func (s *step) made(ctx context.Context, kind, target string) (bool, error) {
	r, err := s.store.ResourceOf(ctx, s.operation.Incarnation, s.instance, kind)
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return r.Confirmed, s.checkTarget(r, target)
}

// wantedSettings is settingsOf for a component that has been published. Outside an update, it accepts
// a stored value that differs only in what is sealed, as one that Cloudify wrote does.
func (s *step) wantedSettings(ctx context.Context, component nodes.Component, node plan.Node) (kv.Settings, error) {
	settings, err := s.settingsOf(ctx, component, node)
	settings.Confirmed = true
	if updating := s.operation.Kind.Revises() && s.operation.Kind != store.Heal; err != nil || updating || s.secrets.Empty() {
		return settings, err
	}
	stored, err := ask(ctx, s, func(ctx context.Context) (kv.Snapshot, error) { return s.site.KV.Read(ctx, component.Name) })
	open := func(value []byte) []byte {
		return s.site.Secrets.UnsealJSON(secrets.ComponentScope(component.Name), value, nil)
	}
	if kv.SameValue(open(stored.Config), open(settings.Config)) {
		settings.Config = stored.Config
	}
	for _, extra := range stored.Extras {
		if kv.SameValue(open(extra.Value), open(settings.Extras[extra.Key])) {
			settings.Extras[extra.Key] = extra.Value
		}
	}
	return settings, err
}

func (s *step) reportCorrected(ctx context.Context, differences []drift.Finding) {
	var objects []string
	for _, d := range differences {
		objects = append(objects, d.Object)
	}
	if len(objects) > 0 {
		s.report(ctx, store.Info, "Brought up to date: "+strings.Join(objects, ", "))
	}
}

// reregister goes by the side that is being built, since the deployment takes on its new type only at the end.
func (s *step) reregister(ctx context.Context) error {
	t, err := s.store.Transition(ctx, s.operation.ID)
	if errors.Is(err, store.ErrNotFound) {
		return finalIfRefused(store.ErrFenced)
	} else if err != nil {
		return err
	}
	typeID := t.To.ServiceTypeID
	if s.operation.Stage == store.Restoring {
		typeID = t.From.ServiceTypeID
	}
	differences, err := s.inspectRow(ctx, typeID)
	if err != nil || len(differences) == 0 {
		return err
	}
	if err = s.registerAs(ctx, typeID); err == nil {
		s.reportCorrected(ctx, differences)
	}
	return err
}
