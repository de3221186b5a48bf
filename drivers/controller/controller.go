// Package controller makes the HTTP calls that the lifecycle operations of
// TOSCA nodes describe, to the addresses that a site allows and no others.
package controller

import "time"

// Request is one operation, with all its values known.
type Request struct {
	Method string
	// URL is the base. Each of Path becomes one more segment, whatever it holds.
	URL     string
	Path    []string
	Query   map[string]string
	Headers map[string]string
	// Body, unless nil, is sent as JSON.
	Body any
	// Key is the Idempotency-Key, the same for every try.
	Key  string
	Poll Poll
}

// Poll says how to tell that a slow call has ended. With no Field, it has once the status is not 202.
type Poll struct {
	// Field is where replies give the state. Any state that is in neither list means "not yet".
	Field        string
	Done, Failed []string
	// Path, unless empty, is where to ask, under the request's URL. Otherwise that
	// is the reply's Location or, without one, where the request went.
	Path []string
	// Interval is the pause between questions, and Timeout the limit on them all.
	Interval, Timeout time.Duration
}

// Progress is a controller's answer.
type Progress struct {
	// Pending is where to ask again. It is empty once the call has ended.
	Pending string
	// State is the value of Poll.Field, and Wait the pause that the controller asks for, if any.
	State string
	Wait  time.Duration
	// Reply is the decoded JSON, with json.Number for numbers, or nil if there is none.
	Reply any
}
