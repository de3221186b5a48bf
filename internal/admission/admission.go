// Package admission accepts or refuses requests to install, change and uninstall. All
// that can be known in advance is checked here, so that a refusal is immediate
// and stores nothing. What is accepted is on disk before the caller hears of it.
package admission

import (
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"log/slog"
	"regexp"
	"sync"
	"time"

	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/internal/auth"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/requestid"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/servicetypes"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/telemetry"
)

// startPatience bounds how long a caller waits on Temporal. The sweeper starts what this could not.
const startPatience = 2 * time.Second

var usableID = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9._-]{0,254}$`)

// Reviewer says whether a site can install a plan, and which component names that takes.
type Reviewer interface {
	Review(deploymentID, incarnation string, p *plan.Plan) ([]store.ComponentName, nodes.Findings)
}

// Desk takes requests.
type Desk struct {
	Store     *store.Store
	Inventory inventory.Inventory
	Secrets   *secrets.Vault
	Reviewer  Reviewer
	Comparer  Comparer
	// Interrupt cancels an operation's workflow.
	Interrupt func(context.Context, store.Operation) error
	// Start starts an operation's workflow, and may be called again for the same one.
	Start func(context.Context, store.Operation) error
	Log   *slog.Logger
	// Settings says how much may be pending, and which inputs are secret.
	Settings config.Config

	opened  sync.Once
	catalog *servicetypes.Catalog
}

// Catalog reads the desk's Inventory as a whole, and remembers what it has compiled.
func (d *Desk) Catalog() *servicetypes.Catalog {
	d.opened.Do(func() { d.catalog = servicetypes.New(d.Inventory) })
	return d.catalog
}

// Order asks for a deployment.
type Order struct {
	DeploymentID  string
	ServiceTypeID string
	Inputs        map[string]any
	// Warnings are about the request itself.
	Warnings []string
}

// CheckID returns why a deployment cannot have the id, or "" if it can.
func CheckID(id string) string {
	if usableID.MatchString(id) {
		return ""
	}
	return "the deployment id must be 1 to 255 letters, digits, dots, hyphens and underscores, and not start with a dot or hyphen"
}

// Install accepts an order, or returns the operation that an earlier copy of
// the same request began. An error that the caller can act on is a *RefusalError.
func (d *Desk) Install(ctx context.Context, order Order) (store.Operation, error) {
	if problem := CheckID(order.DeploymentID); problem != "" {
		return store.Operation{}, refuse(Invalid, "%s", problem+d.furtherProblems(ctx, order))
	}
	request, err := d.identify(ctx, order)
	if err != nil {
		return store.Operation{}, err
	}
	if o, err := d.Store.Repeated(ctx, order.DeploymentID, request); !errors.Is(err, store.ErrNotFound) {
		return o, asRefusal(err)
	}
	if err := d.checkLoad(ctx); err != nil {
		return store.Operation{}, err
	}
	if taken, err := d.Inventory.Taken(ctx, inventory.Registration{ServiceID: order.DeploymentID, Owner: d.Store.Installation()}); err != nil {
		return store.Operation{}, asRefusal(err)
	} else if taken {
		return store.Operation{}, refuse(Conflict, "Deployment %s already exists: something else registered it in Inventory", order.DeploymentID)
	}
	source, err := d.blueprint(ctx, order)
	if err != nil {
		return store.Operation{}, err
	}
	deployment, err := d.plan(ctx, order, source)
	if err != nil {
		return store.Operation{}, err
	}
	deployment.Request, deployment.MaxPending = request, d.Settings.Workers.MaxPendingOperations
	o, err := d.Store.AcceptInstall(ctx, deployment)
	if err != nil {
		return o, asRefusal(err)
	}
	d.begin(ctx, o)
	return o, nil
}

// furtherProblems spares the caller of an order with a bad id a second refusal.
func (d *Desk) furtherProblems(ctx context.Context, order Order) string {
	source, err := d.blueprint(ctx, order)
	if err == nil {
		_, err = d.plan(ctx, order, source)
	}
	if refusal, ok := errors.AsType[*RefusalError](err); ok {
		return "; " + refusal.Message
	}
	return ""
}

// Uninstall accepts a request to remove a deployment, whatever state it is in,
// unless others have a share of it.
func (d *Desk) Uninstall(ctx context.Context, deploymentID string) (store.Operation, error) {
	if err := CheckCaller(ctx, deploymentID); err != nil {
		return store.Operation{}, err
	}
	o, err := d.Store.AcceptUninstall(ctx, deploymentID, requestOf(ctx, ""))
	if errors.Is(err, store.ErrNotFound) {
		return o, refuse(Unknown, "No deployment with ID %s", deploymentID)
	} else if err != nil {
		return o, asRefusal(err)
	}
	d.begin(ctx, o)
	return o, nil
}

// identify hashes the order as parsed, so that spacing and member order do not matter.
// The hash is keyed, so that it is of no use in guessing a secret input.
func (d *Desk) identify(ctx context.Context, order Order) (store.Request, error) {
	if len(order.Inputs) == 0 {
		order.Inputs = nil
	}
	canonical, err := json.Marshal([]any{order.ServiceTypeID, order.Inputs})
	digest := d.Secrets.Derive("request", string(canonical))
	return requestOf(ctx, hex.EncodeToString(digest)), err
}

// requestOf describes the call that ctx belongs to. One that came through no API is the system's own.
func requestOf(ctx context.Context, digest string) store.Request {
	return store.Request{ID: requestid.From(ctx), Digest: digest, By: cmp.Or(auth.From(ctx).Name, store.BySystem)}
}

func (d *Desk) begin(ctx context.Context, o store.Operation) {
	telemetry.Note(ctx, o.DeploymentID, o.ID)
	if o.Status != store.Processing {
		return
	}
	log := d.Log.With(telemetry.IDs{Request: o.Request.ID, Deployment: o.DeploymentID, Operation: o.ID}.Pairs(ctx)...)
	log.Info(string(o.Kind)+" accepted", "by", o.Request.By)
	for _, warning := range o.Warnings {
		log.Warn(warning)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), startPatience)
	defer cancel()
	if err := d.Start(ctx, o); err != nil {
		log.Warn("the workflow starts as soon as Temporal answers", "error", err)
	}
}
