package ec2test

import (
	"net/url"
	"sync/atomic"
	"time"
)

// Call is a request that has reached the proxy.
type Call struct {
	// Action is such as "RunInstances".
	Action string
	// Zone is where a launch asks to go, if it says.
	Zone string
	Form url.Values
}

// Fault says what goes wrong with a call. The zero value is nothing, and fields may be combined.
type Fault struct {
	// Code refuses the call, which then has no effect. The status is the one that EC2 gives with that code.
	Code string
	// LoseReply drops the connection instead of answering.
	LoseReply bool
	// ReplyCode lets the call have its effect, but answers with this error.
	ReplyCode string
	// Late drops the connection at once, and lets the call have its effect after this long.
	Late time.Duration
	// Hide keeps the instance or address that the call makes out of lists for this long,
	// with its volumes and interfaces. Calls that name it are told NotFound.
	Hide time.Duration
	// Stillborn makes a launch succeed, and its instance go straight to terminated for this reason.
	Stillborn string
	// Linger keeps the instance that the call terminates in shutting-down for this long.
	Linger time.Duration
}

// SetFaults has decide choose the fault of each later call; nil ends all faults.
// It is called for one call at a time, so it may draw on a seeded generator.
func (c *Cloud) SetFaults(decide func(Call) Fault) {
	c.proxy.deciding.Lock()
	defer c.proxy.deciding.Unlock()
	c.proxy.decide = decide
}

// Times is for SetFaults: the next n calls of an action have the fault.
func Times(n int, action string, fault Fault) func(Call) Fault {
	var seen atomic.Int64
	return func(call Call) Fault {
		if call.Action == action && seen.Add(1) <= int64(n) {
			return fault
		}
		return Fault{}
	}
}

// Settle brings forward all that Late, Hide and Linger have put off, and returns when it has happened.
func (c *Cloud) Settle() { c.proxy.settle() }

// SetPageSize makes the lists that EC2 pages come in pages of n items, each after an empty page. With 0 they come whole.
func (c *Cloud) SetPageSize(n int) {
	c.proxy.mu.Lock()
	defer c.proxy.mu.Unlock()
	c.proxy.pageSize = n
}

// Calls counts the calls of an action that have reached URL.
func (c *Cloud) Calls(action string) int {
	c.proxy.mu.Lock()
	defer c.proxy.mu.Unlock()
	return c.proxy.calls[action]
}
