package controllertest

import "slices"

// Fault takes the place of the answer to one request.
type Fault struct {
	Method string
	// Status is the answer. With none, the connection is dropped.
	Status int
	// AfterEffect lets the request have its effect all the same.
	AfterEffect bool
	// Remembered makes Status the answer to every later request with the same key.
	Remembered bool
	// Lasting keeps the fault until Mend.
	Lasting bool
	// Meanwhile, if set, runs while the caller waits.
	Meanwhile func()
}

// Inject adds faults. Those of one method strike in the order given.
func (c *Controller) Inject(faults ...Fault) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.faults = append(c.faults, faults...)
}

// Mend takes all faults away.
func (c *Controller) Mend() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.faults = nil
}

func (c *Controller) nextFault(r Request) (Fault, bool) {
	i := slices.IndexFunc(c.faults, func(f Fault) bool { return f.Method == r.Method })
	if i < 0 {
		return Fault{}, false
	}
	fault := c.faults[i]
	if !fault.Lasting {
		c.faults = slices.Delete(c.faults, i, i+1)
	}
	return fault, true
}

// SetSlow says whether changes are answered with 202, and stay unfinished until Finish.
func (c *Controller) SetSlow(slow bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.slow = slow
}

// Finish ends all slow work: what is building gets the given state, and what is being deleted goes.
func (c *Controller) Finish(state string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for path, o := range c.objects {
		switch o.State {
		case Building:
			o.State = state
			c.objects[path] = o
		case Deleting:
			delete(c.objects, path)
		}
	}
}

// Forget removes all objects, as an operator might by hand.
func (c *Controller) Forget() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	clear(c.objects)
}
