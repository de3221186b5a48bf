package controller

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/internal/text"
)

const maxWait = time.Minute

// read interprets a 2xx reply. It leaves Pending to the caller.
func (p Poll) read(reply outbound.Reply) (progress Progress, ended bool, err error) {
	progress = Progress{Reply: decode(reply.Body), Wait: retryAfter(reply)}
	if p.Field == "" {
		return progress, reply.Status != http.StatusAccepted, nil
	}
	switch value, _ := Field(progress.Reply, p.Field); value.(type) {
	case string, bool, json.Number:
		state := fmt.Sprint(value)
		progress.State = reply.Quote(state)
		if slices.Contains(p.Failed, state) {
			return progress, true, fault.Permanentf("%w: its %s is %q: %s", ErrFailed, p.Field, state, reply.Quote(string(reply.Body)))
		}
		return progress, slices.Contains(p.Done, state), nil
	}
	return progress, false, nil
}

func decode(body []byte) (value any) {
	plain, err := text.JSON(body)
	decoder := json.NewDecoder(bytes.NewReader(plain))
	decoder.UseNumber()
	if err != nil || decoder.Decode(&value) != nil {
		return nil
	}
	return value
}

func retryAfter(reply outbound.Reply) time.Duration {
	header := reply.Header.Get("Retry-After")
	if date, err := http.ParseTime(header); err == nil {
		return min(max(time.Until(date), 0), maxWait)
	}
	seconds, _ := strconv.ParseUint(header, 10, 16) // 0 if it is no number, and the greatest if it is too great
	return min(time.Duration(seconds)*time.Second, maxWait)
}

// Field finds a value in decoded JSON by a name such as "tunnels.0.id". A key that itself holds dots comes first.
func Field(reply any, dotted string) (any, bool) {
	for end := len(dotted); end >= 0; end = strings.LastIndexByte(dotted[:end], '.') {
		value, ok := member(reply, dotted[:end])
		if ok && end < len(dotted) {
			value, ok = Field(value, dotted[end+1:])
		}
		if ok {
			return value, true
		}
	}
	return nil, false
}

func member(of any, name string) (any, bool) {
	switch of := of.(type) {
	case map[string]any:
		value, ok := of[name]
		return value, ok
	case []any:
		if i, err := strconv.ParseUint(name, 10, 31); err == nil && int(i) < len(of) {
			return of[i], true
		}
	}
	return nil, false
}
