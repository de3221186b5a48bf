package lastknown

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"time"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/fault"
)

const (
	// wholeReadEvery is how long an unchanged version, or reads of a few keys, may leave a memory unrefreshed.
	wholeReadEvery = time.Minute
	// maxRelated bounds the look-ups that are made ahead of need for one key.
	maxRelated = 256
)

type reader struct {
	kv.Reader
	memory   *memory
	breaker  *breaker
	versions versions
}

func (r *reader) Read(ctx context.Context, name string, only ...string) (kv.Snapshot, error) {
	about := subject{keysOf, name}
	var version uint64
	if !r.breaker.isDown() {
		version = r.versions.current(ctx)
	}
	last, known := r.memory.get(about)
	recent := known && time.Since(last.asOf) < wholeReadEvery
	if recent && version != 0 && last.version == version {
		return narrowed(last.snapshot, only), nil
	}
	found, err := r.recall(ctx, about, func(ctx context.Context) (fact, error) {
		if recent && len(only) > 0 && version == 0 { // with a version, a whole read spares the next ones
			part, err := r.Reader.Read(ctx, name, only...)
			if err != nil {
				return fact{}, err
			}
			if reflect.DeepEqual(part, narrowed(last.snapshot, only)) {
				return last, nil
			}
		}
		return r.readAll(ctx, name, version)
	})
	return narrowed(found.snapshot, only), err
}

func (r *reader) Locate(ctx context.Context, service string) (string, error) {
	found, err := r.recall(ctx, subject{addressOf, service}, func(ctx context.Context) (fact, error) { return r.locate(ctx, service) })
	return found.text, err
}

// recall asks the store, and the memory if the store does not answer. A refusal is an answer.
func (r *reader) recall(ctx context.Context, about subject, ask question) (fact, error) {
	_, known := r.memory.get(about)
	found, err := r.breaker.call(ctx, known, ask)
	if err == nil || fault.IsPermanent(err) || ctx.Err() != nil {
		return found, err
	}
	if last, known := r.memory.get(about); known {
		return last, &kv.StaleError{AsOf: last.asOf, Cause: err}
	}
	return fact{}, err
}

func (r *reader) readAll(ctx context.Context, name string, version uint64) (found fact, err error) {
	found = fact{subject: subject{keysOf, name}, asOf: time.Now(), version: version}
	if found.snapshot, err = r.Reader.Read(ctx, name); err != nil {
		return fact{}, err
	}
	// Requests for names that never existed must not push components out.
	if _, known := r.memory.get(found.subject); known || found.snapshot.Config != nil || found.snapshot.Extras != nil {
		r.memory.put(found)
	}
	r.locateRelated(ctx, found.snapshot)
	return found, nil
}

// locateRelated learns the addresses that a component's templates may come to need.
func (r *reader) locateRelated(ctx context.Context, snapshot kv.Snapshot) {
	for _, extra := range snapshot.Extras {
		var services []string
		if extra.Key != "rel" && extra.Key != "rels" || json.Unmarshal(extra.Value, &services) != nil {
			continue
		}
		for _, service := range services[:min(len(services), maxRelated)] {
			if _, known := r.memory.get(subject{addressOf, service}); known {
				continue
			}
			if _, err := r.locate(ctx, service); err != nil {
				return
			}
		}
	}
}

func (r *reader) locate(ctx context.Context, service string) (found fact, err error) {
	found = fact{subject: subject{addressOf, service}, asOf: time.Now()}
	if found.text, err = r.Reader.Locate(ctx, service); err == nil {
		r.memory.put(found)
	}
	return found, err
}

// narrowed returns what a read of only some keys would, in lists that the caller may change.
func narrowed(whole kv.Snapshot, only []string) kv.Snapshot {
	part := kv.Snapshot{Config: whole.Config, Mark: whole.Mark}
	if len(only) == 0 {
		part.Event, part.Policies = whole.Event, slices.Clone(whole.Policies)
	}
	for _, extra := range whole.Extras {
		if len(only) == 0 || slices.Contains(only, extra.Key) {
			part.Extras = append(part.Extras, extra)
		}
	}
	return part
}
