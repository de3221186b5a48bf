// Package builtin keeps components' configuration in Loopwright's own database.
package builtin

import (
	"context"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/kv/internal/layout"
	"github.com/loopwright/loopwright/drivers/kv/internal/watch"
	"github.com/loopwright/loopwright/internal/database"
)

type store struct {
	layout.Keys
	catalog
	keyWatchers *watch.Hub
}

// New returns the store that lives in db.
func New(db *database.DB) kv.Store {
	keyWatchers := newHub(db)
	return store{layout.New(table{db, keyWatchers}), catalog{db, newHub(db)}, keyWatchers}
}

func (s store) Watch(ctx context.Context, name string) <-chan struct{} {
	return s.keyWatchers.Watch(ctx, name)
}

func (store) Target() string { return "builtin" }

func (s store) Ping(ctx context.Context) error {
	_, err := s.Read(ctx, "loopwright-ping")
	return err
}
