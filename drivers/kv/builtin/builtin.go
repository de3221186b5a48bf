// Package builtin keeps components' configuration in Loopwright's own database.
package builtin

import (
	"context"
	"time"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/kv/internal/layout"
	"github.com/loopwright/loopwright/drivers/kv/internal/watch"
	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/database"
)

// recheckEvery bounds how long watchers miss a change that another process made.
const recheckEvery = 10 * time.Second

type store struct {
	layout.Keys
	catalog
	keyWatchers *watch.Hub
}

// New returns the store that lives in db.
func New(db *database.DB) kv.Store {
	keyWatchers := watch.NewHub(recheck)
	return store{layout.New(table{db, keyWatchers}), catalog{db, watch.NewHub(recheck)}, keyWatchers}
}

func recheck(ctx context.Context, hub *watch.Hub) {
	for clock.Sleep(ctx, recheckEvery) == nil {
		hub.Wake(hub.Names()...)
	}
}

func (s store) Watch(ctx context.Context, name string) <-chan struct{} {
	return s.keyWatchers.Watch(ctx, name)
}

func (store) Target() string { return "builtin" }

func (s store) Ping(ctx context.Context) error {
	_, err := s.Read(ctx, "loopwright-ping")
	return err
}
