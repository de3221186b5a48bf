package activities

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/pgaas"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/store"
)

// databaseUseKind is a claim on a database that someone else made. It exists only
// in the undo log, where it keeps the maker from dropping the database.
const databaseUseKind = "use of a database"

// useDatabase claims before it looks, so a drop either sees the claim or is seen.
func (s *step) useDatabase(ctx context.Context, db siteDatabase) error {
	if _, err := s.create(ctx, s.databaseCreation(databaseUseKind, db), func(context.Context) error { return nil }); err != nil {
		return err
	}
	origin, err := s.inspectDatabase(ctx, db)
	switch {
	case err != nil:
		return err
	case origin == pgaas.Absent && db.UseExisting:
		return fault.Permanentf("use_existing is set, but %s has no database %s: first install the deployment that creates it", db.server.Name, db.Name)
	case origin == pgaas.Absent:
		return fmt.Errorf("database %s has just been dropped", db.Name)
	}
	passwords := s.databasePasswords(db, origin)
	loginCtx, cancel := context.WithTimeout(ctx, s.settings.CallTimeout)
	defer cancel()
	switch err := db.server.TryLogins(loginCtx, db.Name, passwords); {
	case err == nil:
		return s.setLogins(ctx, db, passwords)
	case !errors.Is(err, pgaas.ErrRefused):
		return err
	case origin == pgaas.Foreign:
		return fmt.Errorf("database %s exists, but %w: if Cloudify made it, set cloudify_key and any cloudify_salts under %s; if not, choose another name",
			db.Name, err, db.server.Setting())
	default:
		return fmt.Errorf("database %s exists, but %w: check pg_hba.conf, and that this site made it under the same writerfqdn and nobody has changed its passwords",
			db.Name, err)
	}
}

// stopUsingDatabase has nothing to call: striking the claim from the log ends it.
func (*step) stopUsingDatabase(context.Context, store.Resource) error { return nil }

// checkUnused refuses while other deployments have a claim on a database. The
// cleanup keeps asking, and so drops it once they have gone.
func (s *step) checkUnused(ctx context.Context, server pgaas.Server, name string) error {
	claims, err := s.store.Namesakes(ctx, s.operation.Incarnation, databaseUseKind, name)
	if err != nil {
		return err
	}
	var users []string
	for _, claim := range claims {
		var handle databaseHandle
		if err := json.Unmarshal(claim.Handle, &handle); err != nil {
			return fault.Permanent(err)
		}
		if s.sameTarget(claim.Target, server.Target()) && !slices.Contains(users, handle.Deployment) {
			users = append(users, handle.Deployment)
		}
	}
	if len(users) > 0 {
		return fault.Permanentf("it is still used by %s, and will be dropped once no deployment uses it", strings.Join(users, ", "))
	}
	return nil
}
