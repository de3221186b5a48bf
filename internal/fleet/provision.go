package fleet

import (
	"context"
	"errors"
	"time"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/store"
)

// ErrWithdrawn refuses to go on with a machine whose release has begun, or whose operation has turned back.
var ErrWithdrawn = fault.Permanent(errors.New("the request for the machine was withdrawn"))

func fence(ctx context.Context, q database.Querier, operationID string) error {
	err := store.Fence(ctx, q, operationID)
	if errors.Is(err, store.ErrFenced) {
		return ErrWithdrawn
	}
	return err
}

// Record writes a request down, unless it is there already. The database refuses
// it while an earlier machine of the same place is not released.
func (f *Fleet) Record(ctx context.Context, m Machine) error {
	return f.db.Update(ctx, func(q database.Querier) error {
		if err := fence(ctx, q, m.OperationID); err != nil {
			return err
		}
		_, err := q.ExecContext(ctx, `INSERT INTO machines (id, operation_id, deployment_id, incarnation, node, instance, attempt, cloud, template, state, created_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) ON CONFLICT (id) DO NOTHING`,
			m.ID, m.OperationID, m.DeploymentID, m.Incarnation, m.Node, m.Number, m.Attempt, m.Cloud, m.Template, Starting, now())
		return err
	})
}

// Call is one call that may make part of a machine.
type Call struct {
	// Machine has the Target and Request that the call must use.
	Machine
	earlier int64 // in_flight_until as earlier calls left it
}

// BeginCall notes that a call is about to be made, which may take effect up to a time.
// The first call fixes the target and the request. None is allowed once the release has
// begun, so a release has seen every call that there will ever be.
func (f *Fleet) BeginCall(ctx context.Context, id, target string, request []byte, until time.Time) (c Call, err error) {
	err = f.db.Update(ctx, func(q database.Querier) error {
		if c.Machine, err = machine(ctx, q, id); err != nil {
			return err
		}
		if c.State != Starting {
			return ErrWithdrawn
		}
		if err := fence(ctx, q, c.OperationID); err != nil {
			return err
		}
		if c.Target == "" {
			c.Target, c.Request = target, request
		}
		// Always later than before, so that EndCall can tell its own mark from another's.
		c.earlier = max(c.InFlightUntil.UnixMilli(), 0)
		c.InFlightUntil = time.UnixMilli(max(until.UnixMilli(), c.earlier+1))
		_, err = q.ExecContext(ctx, `UPDATE machines SET target = $1, request = $2, in_flight_until = $3 WHERE id = $4`,
			c.Target, string(c.Request), c.InFlightUntil.UnixMilli(), id)
		return err
	})
	return c, err
}

// EndCall records that a call is certainly over. If it gave the cloud's id, the machine will be visible by a time.
func (f *Fleet) EndCall(ctx context.Context, c Call, cloudID string, visibleBy time.Time) error {
	return f.db.Update(ctx, func(q database.Querier) error {
		if _, err := q.ExecContext(ctx, `UPDATE machines SET in_flight_until = $1 WHERE id = $2 AND in_flight_until = $3`,
			c.earlier, c.ID, c.InFlightUntil.UnixMilli()); err != nil || cloudID == "" {
			return err
		}
		_, err := q.ExecContext(ctx, `UPDATE machines SET cloud_id = $1, visible_by = $2 WHERE id = $3`, cloudID, visibleBy.UnixMilli(), c.ID)
		return err
	})
}

// Reached records that a machine has answered over SSH, at the addresses that the cloud gave.
func (f *Fleet) Reached(ctx context.Context, id string, found cloud.Machine) error {
	login, ownLogin := found.Login, 0
	if found.HostID+login.User+login.Password+login.Directory != "" || login.Port+len(login.PrivateKey)+len(login.HostKeys) > 0 {
		ownLogin = 1
	}
	return f.advance(ctx, `UPDATE machines SET state = $1, private_address = $2, public_address = $3, own_login = $4 WHERE id = $5 AND state IN ($6, $1)`,
		Installing, found.PrivateAddress, found.PublicAddress, ownLogin, id, Starting)
}

// Verified makes a machine Ready.
func (f *Fleet) Verified(ctx context.Context, id string) error {
	return f.advance(ctx, `UPDATE machines SET state = $1, answered_at = $2 WHERE id = $3 AND state IN ($4, $1)`, Ready, now(), id, Installing)
}

func (f *Fleet) advance(ctx context.Context, statement string, args ...any) error {
	changed, err := f.db.Exec(ctx, statement, args...)
	if err == nil && changed == 0 {
		return ErrWithdrawn
	}
	return err
}

// BeginRelease stops all further work on a machine. The first cause stays.
func (f *Fleet) BeginRelease(ctx context.Context, id, cause string) error {
	_, err := f.db.Exec(ctx, `UPDATE machines SET state = $1, problem = '', cause = CASE WHEN cause = '' THEN $2 ELSE cause END
		WHERE id = $3 AND state NOT IN ($1, $4)`, Releasing, cause, id, Released)
	return err
}

// Pending says why a release is not over yet.
func (f *Fleet) Pending(ctx context.Context, id, why string) error {
	_, err := f.db.Exec(ctx, `UPDATE machines SET problem = $1 WHERE id = $2 AND state = $3 AND problem <> $1`, why, id, Releasing)
	return err
}

// Ended records that the cloud was seen to end a machine.
func (f *Fleet) Ended(ctx context.Context, id string) error {
	_, err := f.db.Exec(ctx, `UPDATE machines SET visible_by = 0 WHERE id = $1`, id)
	return err
}

// EndRelease frees a machine's place, and forgets its request and its host key.
func (f *Fleet) EndRelease(ctx context.Context, id string) error {
	return f.db.Update(ctx, func(q database.Querier) error {
		if _, err := q.ExecContext(ctx, `DELETE FROM host_keys WHERE host_id = $1`, id); err != nil {
			return err
		}
		_, err := q.ExecContext(ctx, `UPDATE machines SET state = $1, problem = '', request = '', released_at = $2 WHERE id = $3 AND state = $4`,
			Released, now(), id, Releasing)
		return err
	})
}

// Pin returns the key that a host showed first, which is this one if it has shown none before.
func (f *Fleet) Pin(ctx context.Context, hostID, shown string) (string, error) {
	pinned := func() (string, error) {
		return database.Column[string](f.db.Reader().QueryRowContext(ctx, `SELECT host_key FROM host_keys WHERE host_id = $1`, hostID))
	}
	if key, err := pinned(); err == nil {
		return key, nil
	}
	if _, err := f.db.Exec(ctx, `INSERT INTO host_keys (host_id, host_key) VALUES ($1, $2) ON CONFLICT DO NOTHING`, hostID, shown); err != nil {
		return "", err
	}
	return pinned()
}
