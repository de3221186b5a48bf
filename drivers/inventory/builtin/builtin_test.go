package builtin_test

import (
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/internal/conformance"
	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/drivers/inventory/builtin"
	"github.com/loopwright/loopwright/internal/catalog"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/database/databasetest"
	"github.com/loopwright/loopwright/internal/fault"
)

func TestConformance(t *testing.T) {
	conformance.Inventory(t, func(_ *testing.T, db *database.DB) inventory.Inventory { return builtin.New(db) })
}

func TestOneOfManyOwnersGetsAnID(t *testing.T) {
	db := databasetest.Open(t)
	var tca catalog.Type
	require.NoError(t, db.Update(t.Context(), func(q database.Querier) (err error) {
		tca, err = catalog.PutType(t.Context(), q, catalog.TypeSpec{Name: "tca"})
		return err
	}))
	var winners atomic.Int32
	var owners sync.WaitGroup
	for n := range 16 {
		owners.Go(func() {
			err := builtin.New(db).Register(t.Context(), inventory.Registration{ServiceID: "loop", TypeID: tca.ID, Owner: fmt.Sprintf("%032x", n)})
			if err == nil {
				winners.Add(1)
			} else {
				assert.True(t, fault.IsPermanent(err), err)
			}
		})
	}
	owners.Wait()
	assert.EqualValues(t, 1, winners.Load())
}

func TestDatabaseFailureIsNotAbsence(t *testing.T) {
	db, err := database.Open(t.Context(), filepath.Join(t.TempDir(), "test.db"))
	require.NoError(t, err)
	require.NoError(t, db.Close())
	driver := builtin.New(db)

	_, err = driver.Blueprint(t.Context(), "t")
	for _, err := range []error{err, driver.Ping(t.Context()), driver.Deregister(t.Context(), inventory.Registration{ServiceID: "loop"})} {
		require.Error(t, err)
		assert.NotErrorIs(t, err, inventory.ErrNotFound)
		assert.False(t, fault.IsPermanent(err))
	}
}
