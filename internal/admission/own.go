package admission

import (
	"context"
	"strings"

	"github.com/loopwright/loopwright/internal/auth"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/requestid"
	"github.com/loopwright/loopwright/internal/store"
)

// IsOwn reports whether a deployment is part of the installation itself, as a pool of workers is.
// CheckID passes no such id, so only InstallOwn can make one.
func IsOwn(deploymentID string) bool { return strings.Contains(deploymentID, "@") }

// CheckCaller keeps the installation's own deployments from those who may only change applications,
// since their machines are given the secret key. A caller has no role where nobody is asked for one.
func CheckCaller(ctx context.Context, deploymentID string) error {
	if role := auth.From(ctx).Role; IsOwn(deploymentID) && role != auth.NoRole && role < auth.Admin {
		return refuse(Forbidden, "Deployment %s is part of Loopwright itself, which only an admin may change", deploymentID)
	}
	return nil
}

// InstallOwn accepts a deployment of the installation itself. It has no blueprint, and Inventory is not told of it.
func (d *Desk) InstallOwn(ctx context.Context, deploymentID string, planned *plan.Plan) (store.Operation, error) {
	if err := CheckCaller(ctx, deploymentID); err != nil {
		return store.Operation{}, err
	}
	incarnation := store.NewIncarnation()
	_, findings := d.Reviewer.Review(deploymentID, incarnation, planned)
	if len(findings.Problems) > 0 {
		return store.Operation{}, refuse(Invalid, "It cannot be installed: %s", strings.Join(findings.Problems, "; "))
	}
	o, err := d.Store.AcceptInstall(ctx, store.NewDeployment{
		ID: deploymentID, Incarnation: incarnation, Plan: planned, Warnings: findings.Warnings,
		Request: store.Request{ID: requestid.From(ctx), By: auth.From(ctx).Name},
	})
	if err != nil {
		return o, asRefusal(err)
	}
	d.begin(ctx, o)
	return o, nil
}
