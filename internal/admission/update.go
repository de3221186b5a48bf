package admission

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/wire"
)

// ErrUpToDate means that the deployment is as the request asks already.
var ErrUpToDate = errors.New("there is nothing to change")

// PreviewUpdate says what Update would do, and changes nothing.
func (d *Desk) PreviewUpdate(ctx context.Context, id string, u wire.Update) (wire.Difference, error) {
	p, err := d.proposeUpdate(ctx, id, u)
	return p.Difference, err
}

// Update accepts a request for a new revision, or returns the operation of which it is a retry.
func (d *Desk) Update(ctx context.Context, id string, u wire.Update) (store.Operation, error) {
	return d.change(ctx, id, store.Update, u, u.Consent, func() (proposal, error) { return d.proposeUpdate(ctx, id, u) })
}

// PreviewRollback says what Rollback would do, and changes nothing.
func (d *Desk) PreviewRollback(ctx context.Context, id string, r wire.Rollback) (wire.Difference, error) {
	p, err := d.proposeRollback(ctx, id, r.Revision)
	return p.Difference, err
}

// Rollback accepts a request to repeat an earlier revision, or returns the operation of which it is a retry.
func (d *Desk) Rollback(ctx context.Context, id string, r wire.Rollback) (store.Operation, error) {
	return d.change(ctx, id, store.Rollback, r, r.Consent, func() (proposal, error) { return d.proposeRollback(ctx, id, r.Revision) })
}

// Heal accepts a request to make the outside systems what the current revision says.
func (d *Desk) Heal(ctx context.Context, id string, consent wire.Consent) (store.Operation, error) {
	request, earlier, err := d.recognise(ctx, id, store.Heal, consent)
	if err != nil || earlier.ID != "" {
		return earlier, err
	}
	s, err := d.standing(ctx, id)
	if err != nil {
		return store.Operation{}, err
	}
	summary := fmt.Sprintf("heal, to revision %d", s.Revision)
	if len(s.Unsettled) > 0 {
		// The stored plan may be of the revision that failed.
		p, err := d.propose(ctx, s, s.recipe, store.Heal, nil)
		if p.Summary = summary; err != nil {
			return store.Operation{}, err
		}
		return d.accept(ctx, p, consent, request)
	}
	if err := checkRevision(id, s.Revision, consent); err != nil {
		return store.Operation{}, err
	}
	o, err := d.Store.AcceptHeal(ctx, id, summary, request)
	if err != nil {
		return o, asRefusal(err)
	}
	d.begin(ctx, o)
	return o, nil
}

func (d *Desk) change(ctx context.Context, id string, kind store.Kind, body any, consent wire.Consent, propose func() (proposal, error)) (store.Operation, error) {
	request, earlier, err := d.recognise(ctx, id, kind, body)
	if err != nil || earlier.ID != "" {
		return earlier, err
	}
	p, err := propose()
	if err != nil {
		return store.Operation{}, err
	} else if !p.Changed {
		return store.Operation{}, ErrUpToDate
	}
	return d.accept(ctx, p, consent, request)
}

// recognise identifies a request, and returns the recent operation of which it is a retry, if there is one.
func (d *Desk) recognise(ctx context.Context, id string, kind store.Kind, body any) (request store.Request, earlier store.Operation, err error) {
	const recent = 20
	canonical, err := json.Marshal([]any{kind, body})
	if err != nil {
		return request, earlier, err
	}
	request = requestOf(ctx, hex.EncodeToString(d.Secrets.Derive("request", string(canonical))))
	operations, err := d.Store.Operations(ctx, id, recent)
	for _, o := range operations {
		if request.Repeats(o.Request) {
			return request, o, err
		} else if o.Request.Digest != "" {
			break // something else was asked since, and a caller may use one id for all its requests
		}
	}
	return request, earlier, err
}

func (d *Desk) proposeUpdate(ctx context.Context, id string, u wire.Update) (proposal, error) {
	s, err := d.standing(ctx, id)
	if err != nil {
		return proposal{}, err
	}
	r := s.recipe
	if u.ServiceTypeID != "" {
		source, err := d.blueprint(ctx, Order{ServiceTypeID: u.ServiceTypeID})
		if err != nil {
			return proposal{}, err
		}
		r.typeID = u.ServiceTypeID
		if r.compiled, err = d.compile(ctx, r.typeID, source); err != nil {
			return proposal{}, err
		}
	}
	r.inputs = map[string]any{}
	if u.Reset {
		r.overrides = namesOnly(s.overrides)
	} else {
		maps.Copy(r.inputs, s.inputs)
	}
	for name, value := range u.Inputs {
		if _, given := s.inputs[name]; value == nil && !given && !r.declares(name) {
			return proposal{}, refuse(Invalid, "The blueprint has no input %s to take back to its default", name)
		}
		if r.inputs[name] = value; value == nil {
			delete(r.inputs, name)
		}
	}
	asked := store.Overrides{}
	for name, o := range u.Nodes {
		asked[name] = store.Override{Replicas: o.Replicas, Image: o.Image}
	}
	p, err := d.propose(ctx, s, r, store.Update, asked)
	if len(u.Inputs) > 0 {
		warnings := overruled(p.Wanted.Overrides, asked)
		p.Warnings, p.Wanted.Warnings = slices.Concat(p.Warnings, warnings), slices.Concat(p.Wanted.Warnings, warnings)
	}
	p.Summary = summarize(p.Difference, r.whole != s.whole || r.typeID != s.typeID, u.Nodes)
	return p, err
}

func (d *Desk) proposeRollback(ctx context.Context, id string, number int) (proposal, error) {
	s, err := d.standing(ctx, id)
	if err != nil {
		return proposal{}, err
	}
	if number < 0 || number > math.MaxInt32 {
		return proposal{}, refuse(Invalid, "There can be no revision %d: they are numbered from 1", number)
	} else if number == 0 {
		former, err := d.Store.FormerRevision(ctx, s.Incarnation)
		if errors.Is(err, store.ErrNotFound) {
			return proposal{}, refuse(Conflict, "Deployment %s has had no other revision in place than %d, so there is none to go back to", id, s.Revision)
		} else if err != nil {
			return proposal{}, err
		}
		number = former.Number
	}
	r, err := d.recipe(ctx, s.Deployment, number)
	if err == nil && r.typeID != s.typeID {
		_, err = d.blueprint(ctx, Order{ServiceTypeID: r.typeID}) // Inventory would refuse a deactivated type only at the very end
	}
	if err != nil {
		return proposal{}, err
	}
	p, err := d.propose(ctx, s, r, store.Rollback, nil)
	p.Summary = fmt.Sprintf("rollback to revision %d", number)
	return p, err
}
