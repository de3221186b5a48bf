// Package fleet is the record of machines. A machine is written down before the
// cloud hears of it, and stays until the cloud has confirmed that it is gone.
package fleet

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/store"
)

// Fleet reads and changes the record.
type Fleet struct{ db *database.DB }

// New returns the fleet in db.
func New(db *database.DB) *Fleet { return &Fleet{db} }

// State is how far a machine has come. It only moves down this list.
type State string

// Releasing is a release that is pending: it lasts until the cloud confirms.
const (
	Starting   State = "starting"
	Installing State = "installing"
	Ready      State = "ready"
	Dead       State = "dead"
	Releasing  State = "releasing"
	Released   State = "released"
)

// Place is the instance of a Compute node that a machine is for.
type Place struct {
	DeploymentID string
	Incarnation  string
	store.Instance
}

// Machine is one attempt to get a machine for a Place.
type Machine struct {
	cloud.Ref
	Place
	OperationID     string
	Attempt         int
	Cloud, Template string
	State           State
	// Target and Request are fixed by the first call to the cloud, and empty until then. Request has its secrets sealed.
	Target  string
	Request []byte

	PrivateAddress, PublicAddress string
	// OwnLogin is true if the driver has a say in how to log in, and so must be asked each time.
	OwnLogin bool

	// InFlightUntil is the last moment at which a call with an unknown outcome can take effect.
	InFlightUntil time.Time
	// VisibleBy is when the cloud is sure to show what it made. It is zero once the machine was seen to end.
	VisibleBy time.Time

	// Cause is why it is dead or released, and Problem what is wrong with it, or with its release, now.
	Cause, Problem string
	// AnsweredAt and SilentSince are about SSH, and MissingSince about the cloud's list.
	AnsweredAt, SilentSince, MissingSince time.Time
	CreatedAt, ReleasedAt                 time.Time
}

// ReplaceAsked is the Cause of a machine that is Dead only because an operator said so.
const ReplaceAsked = "an operator asked for its replacement"

// WorthDialling reports whether scripts may be run on the machine.
func (m Machine) WorthDialling() bool {
	return m.State == Installing || m.State == Ready || m.State == Dead && m.Cause == ReplaceAsked
}

// Settled reports whether a release that began at a time has left nothing that could still appear.
func (m Machine) Settled(began time.Time) bool {
	return began.After(m.InFlightUntil) && began.After(m.VisibleBy)
}

const selectMachines = `SELECT id, cloud_id, deployment_id, incarnation, node, instance, operation_id, attempt, cloud, template, state,
	target, request, private_address, public_address, own_login, in_flight_until, visible_by, cause, problem,
	answered_at, silent_since, missing_since, created_at, released_at FROM machines `

func scanMachine(row database.Row) (m Machine, err error) {
	at := database.Millis
	err = row.Scan(&m.ID, &m.CloudID, &m.DeploymentID, &m.Incarnation, &m.Node, &m.Number, &m.OperationID, &m.Attempt, &m.Cloud, &m.Template, &m.State,
		&m.Target, &m.Request, &m.PrivateAddress, &m.PublicAddress, &m.OwnLogin, at(&m.InFlightUntil), at(&m.VisibleBy), &m.Cause, &m.Problem,
		at(&m.AnsweredAt), at(&m.SilentSince), at(&m.MissingSince), at(&m.CreatedAt), at(&m.ReleasedAt))
	if errors.Is(err, sql.ErrNoRows) {
		err = store.ErrNotFound
	}
	return m, err
}

func machine(ctx context.Context, q database.Querier, id string) (Machine, error) {
	return scanMachine(q.QueryRowContext(ctx, selectMachines+`WHERE id = $1`, id))
}

// Machine returns one record, or store.ErrNotFound.
func (f *Fleet) Machine(ctx context.Context, id string) (Machine, error) {
	return machine(ctx, f.db.Reader(), id)
}

// At returns the one machine of an instance that is not released, or store.ErrNotFound.
func (f *Fleet) At(ctx context.Context, incarnation string, instance store.Instance) (Machine, error) {
	return scanMachine(f.db.Reader().QueryRowContext(ctx,
		selectMachines+`WHERE incarnation = $1 AND node = $2 AND instance = $3 AND state <> 'released'`, incarnation, instance.Node, instance.Number))
}

// Held returns every machine that is not released, by place.
func (f *Fleet) Held(ctx context.Context) ([]Machine, error) {
	return database.All(ctx, f.db.Reader(), scanMachine, selectMachines+`WHERE state <> 'released' ORDER BY incarnation, node, instance`)
}

func now() int64 { return time.Now().UnixMilli() }
