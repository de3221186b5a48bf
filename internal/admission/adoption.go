package admission

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/wire"
)

// Surveyor knows what a site can take over from Cloudify, and hand back.
type Surveyor interface {
	// ReviewAdoption finds what can be told from the plan alone, and the pools whose clusters must be searched.
	ReviewAdoption(d store.NewDeployment) (pools []string, findings nodes.Findings)
	// SurveyKeys fills in the keys of a component that was found, and how they differ from the plan.
	SurveyKeys(ctx context.Context, d store.NewDeployment, found *wire.AdoptedNode) (nodes.Findings, error)
	// ReviewDisown says whether an undo log can be given up, and which of its kinds carry a mark.
	ReviewDisown(resources []store.Resource) (marked []string, findings nodes.Findings)
}

// Handover takes the requests to adopt and to disown.
type Handover struct {
	*Desk
	Surveyor Surveyor
	// Search has the workers of some pools answer a survey, and waits for them.
	Search func(ctx context.Context, survey store.Survey, pools []string) error
}

// SurveyError means that a cluster or the key-value store could not be looked at.
type SurveyError struct{ cause error }

func (e *SurveyError) Error() string {
	return "What Cloudify installed could not be looked for: " + e.cause.Error()
}

func (e *SurveyError) Unwrap() error { return e.cause }

// Preview says what Adopt would take over, and changes nothing.
func (h Handover) Preview(ctx context.Context, order Order) (wire.AdoptionPreview, error) {
	if problem := CheckID(order.DeploymentID); problem != "" {
		return wire.AdoptionPreview{}, refuse(Invalid, "%s", problem)
	}
	p, err := h.prospect(ctx, order)
	return p.AdoptionPreview, err
}

// Adopt accepts an order for a deployment that is running already, or returns the operation of which it is a retry.
func (h Handover) Adopt(ctx context.Context, order Order) (store.Operation, error) {
	if problem := CheckID(order.DeploymentID); problem != "" {
		return store.Operation{}, refuse(Invalid, "%s", problem)
	}
	request, err := h.identify(ctx, order)
	if err != nil {
		return store.Operation{}, err
	}
	request.Digest = string(store.Adopt) + " " + request.Digest // it repeats no install of the same
	if o, err := h.Store.Repeated(ctx, order.DeploymentID, request); !errors.Is(err, store.ErrNotFound) {
		return o, asRefusal(err)
	}
	if err := h.checkLoad(ctx); err != nil {
		return store.Operation{}, err
	}
	p, err := h.prospect(ctx, order)
	if err != nil {
		return store.Operation{}, err
	}
	if !p.Adoptable {
		// A copy of this request may have been accepted, and have marked things, during the survey.
		if o, err := h.Store.Repeated(ctx, order.DeploymentID, request); err == nil {
			return o, nil
		}
		return store.Operation{}, refuse(Conflict, "Deployment %s cannot be adopted: %s", order.DeploymentID, strings.Join(p.Problems, "; "))
	}
	deployment := p.deployment
	deployment.Kind, deployment.Request, deployment.MaxPending = store.Adopt, request, h.Settings.Workers.MaxPendingOperations
	deployment.Warnings = p.Warnings
	for _, node := range p.Nodes {
		for _, difference := range node.Differences {
			deployment.Warnings = append(deployment.Warnings, fmt.Sprintf("node %s: %s", node.Node, difference))
		}
	}
	deployment.Warnings = abridge(deployment.Warnings)
	o, err := h.Store.AcceptInstall(ctx, deployment)
	if err != nil {
		return o, asRefusal(err)
	}
	h.begin(ctx, o)
	return o, nil
}

// Disown accepts a request to forget a deployment and leave it running, or returns the operation of which it is a retry.
func (h Handover) Disown(ctx context.Context, id string) (store.Operation, error) {
	request, earlier, err := h.recognise(ctx, id, store.Disown, nil)
	if err != nil || earlier.ID != "" {
		return earlier, err
	}
	// The operation is read first, so that accepting fails if the undo log has moved on since.
	last, err := h.Store.LastOperation(ctx, id)
	var deployment store.Deployment
	if err == nil {
		deployment, err = h.Store.Deployment(ctx, id)
	}
	switch {
	case errors.Is(err, store.ErrNotFound):
		return store.Operation{}, refuse(Unknown, "No deployment with ID %s", id)
	case err != nil:
		return store.Operation{}, err
	case last.Kind == store.Disown && last.Status == store.Processing:
		return last, nil
	case last.Status == store.Processing:
		return store.Operation{}, asRefusal(store.Busy(last))
	case IsOwn(id):
		return store.Operation{}, refuse(Conflict, "Deployment %s is part of Loopwright itself, so there is nobody to hand it to", id)
	}
	resources, err := h.Store.Resources(ctx, deployment.Incarnation)
	if err != nil {
		return store.Operation{}, err
	}
	marked, findings := h.Surveyor.ReviewDisown(resources)
	if len(findings.Problems) > 0 {
		return store.Operation{}, refuse(Conflict, "Deployment %s cannot be disowned: %s", id, strings.Join(abridge(findings.Problems), "; "))
	}
	o, err := h.Store.AcceptDisown(ctx, store.Parting{Deployment: deployment, After: last.ID, Marked: marked, Warnings: abridge(findings.Warnings), Request: request})
	if err != nil {
		return o, asRefusal(err)
	}
	h.begin(ctx, o)
	return o, nil
}
