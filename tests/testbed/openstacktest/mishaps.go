package openstacktest

// A mishap stands between a call and its being performed. A zero reply closes the connection.
// Those of one route happen in the order in which they were asked for, each to one call.
type mishap func(r call, perform func() reply) reply

func (c *Cloud) plan(route Route, m mishap) {
	defer c.lock()()
	c.mishaps[route] = append(c.mishaps[route], m)
}

func (c *Cloud) nextMishap(route Route) mishap {
	defer c.lock()()
	c.calls[route]++
	planned := c.mishaps[route]
	if len(planned) == 0 {
		return func(_ call, perform func() reply) reply { return perform() }
	}
	c.mishaps[route] = planned[1:]
	return planned[0]
}

// Calls counts those of a route so far, whatever came of them.
func (c *Cloud) Calls(route Route) int {
	defer c.lock()()
	return c.calls[route]
}

// LoseReply lets the next call have its effect, and then closes the connection.
func (c *Cloud) LoseReply(route Route) {
	c.plan(route, func(_ call, perform func() reply) reply {
		perform()
		return reply{}
	})
}

// Delay closes the connection of the next call, which has its effect only when land is called.
// That returns the status which the call would have got, or 0 if there has been no call.
func (c *Cloud) Delay(route Route) (land func() (status int)) {
	held := make(chan func() reply, 1)
	c.plan(route, func(_ call, perform func() reply) reply {
		held <- perform
		return reply{}
	})
	return func() int {
		select {
		case perform := <-held:
			return perform().status
		default:
			return 0
		}
	}
}

// Refuse answers the next call with an error in the service's own form. The call has no effect.
func (c *Cloud) Refuse(route Route, status int, message string) {
	c.plan(route, func(r call, _ func() reply) reply { return r.fail(status, "%s", message) })
}

// RefuseAsProxy is Refuse in plain text, as from a load balancer.
func (c *Cloud) RefuseAsProxy(route Route, status int) {
	c.plan(route, func(call, func() reply) reply { return reply{status: status, body: "no backend"} })
}

// After runs do, which may use the Cloud, between the effect of the next call and its reply.
// Removing the last item of a page in it makes the marker of the next page vanish.
func (c *Cloud) After(route Route, do func()) {
	c.plan(route, func(_ call, perform func() reply) reply {
		defer do()
		return perform()
	})
}

// ExpireTokens makes all those that have been issued invalid.
func (c *Cloud) ExpireTokens() {
	defer c.lock()()
	clear(c.tokens)
}
