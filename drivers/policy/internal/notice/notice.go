// Package notice reads the messages in which engines announce changes.
package notice

import (
	"context"
	"encoding/json"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/internal/body"
	"github.com/loopwright/loopwright/internal/text"
)

// Format is one engine's way to write a message: an object with two lists.
type Format struct {
	RemovedList string
	LoadedList  string
	// Entry reads an element of either list. A notice with no id means that it made no sense.
	Entry func(entry body.Object, removed bool) policy.Notice
}

// Deliver passes on what it can read of a message, and reports whether that was all of it.
func (f Format) Deliver(ctx context.Context, listener policy.Listener, message []byte) (understood bool, err error) {
	content, _ := text.JSON(message) // what is not JSON has no lists
	members := body.Members(content)
	removed, loaded := members.Get(f.RemovedList), members.Get(f.LoadedList)
	notices, allRemovals := f.read(removed, true)
	loads, allLoads := f.read(loaded, false)
	if notices = append(notices, loads...); len(notices) > 0 {
		err = listener.Heard(ctx, notices...)
	}
	return allRemovals && allLoads && (removed != nil || loaded != nil), err
}

func (f Format) read(list json.RawMessage, removed bool) (notices []policy.Notice, complete bool) {
	var entries []json.RawMessage
	if list != nil && json.Unmarshal(list, &entries) != nil {
		return nil, false
	}
	for _, entry := range entries {
		if notice := f.Entry(body.Members(entry), removed); notice.ID != "" {
			notices = append(notices, notice)
		}
	}
	return notices, len(notices) == len(entries)
}
