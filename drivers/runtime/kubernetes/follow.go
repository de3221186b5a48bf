package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/loopwright/loopwright/internal/clock"
)

const (
	// maxOutage is how long follow rides out failures before it returns one.
	maxOutage = 2 * time.Minute
	// watchLifetime bounds how long a connection that died in silence can hide changes.
	watchLifetime = 5 * time.Minute

	minRewatchPause, maxRewatchPause = 200 * time.Millisecond, 2 * time.Second
)

var errWatchEnded = errors.New("the watch ended")

// follow shows done the objects of the kinds, now and after every change,
// until it returns true. When a watch breaks, it lists and watches afresh.
//
// Only the first attempt fails at once. After that even a refusal is ridden
// out, since a restarting API server forbids everything until it has read its roles.
func follow(ctx context.Context, kinds []kind, done func([]object) bool) error {
	var lastWatched time.Time
	pause := minRewatchPause
	for {
		began := time.Now()
		err := listAndWatch(ctx, kinds, done)
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, errWatchEnded):
			lastWatched = time.Now()
		case time.Since(lastWatched) > maxOutage:
			return err
		}
		if time.Since(began) > maxRewatchPause {
			pause = minRewatchPause
		}
		if err := clock.Sleep(ctx, wait.Jitter(pause, 0.5)); err != nil {
			return err
		}
		pause = min(2*pause, maxRewatchPause)
	}
}

func listAndWatch(ctx context.Context, kinds []kind, done func([]object) bool) error {
	ctx, cancel := context.WithTimeout(ctx, watchLifetime)
	defer cancel()

	known := map[types.UID]object{}
	events := make(chan watch.Event)
	for _, kind := range kinds {
		objects, version, err := kind.list(ctx)
		if err != nil {
			return err
		}
		for _, o := range objects {
			known[o.GetUID()] = o
		}
		watcher, err := kind.watch(ctx, version)
		if err != nil {
			return err
		}
		go forward(ctx, watcher, events)
	}

	for !done(slices.SortedFunc(maps.Values(known), byName)) {
		var event watch.Event
		select {
		case event = <-events:
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", errWatchEnded, ctx.Err())
		}
		switch o, _ := event.Object.(object); event.Type {
		case watch.Added, watch.Modified:
			known[o.GetUID()] = o
		case watch.Deleted:
			delete(known, o.GetUID())
		case watch.Error:
			return errWatchEnded
		}
	}
	return nil
}

// forward passes on the watcher's events, and its end as an Error.
func forward(ctx context.Context, watcher watch.Interface, events chan<- watch.Event) {
	defer watcher.Stop()
	for open := true; open; {
		var event watch.Event
		select {
		case event, open = <-watcher.ResultChan():
		case <-ctx.Done():
			return
		}
		if !open {
			event.Type = watch.Error
		}
		select {
		case events <- event:
		case <-ctx.Done():
			return
		}
	}
}

func byName(a, b object) int {
	return cmp.Compare(a.GetName(), b.GetName())
}
