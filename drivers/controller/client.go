package controller

import (
	"fmt"
	"slices"

	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
)

// Client calls the controllers that a site allows. A nil one allows none.
type Client struct {
	// entries has the narrowest first.
	entries []entry
	offline bool
}

type entry struct {
	Pattern
	client *outbound.Client
}

// New returns a client for endpoints whose URLs are patterns.
func New(allowed []outbound.Endpoint) (*Client, error) {
	c := &Client{}
	for i, endpoint := range allowed {
		pattern, err := ParsePattern(endpoint.URL)
		if err != nil {
			return nil, fmt.Errorf("controllers[%d].url %w", i, err)
		}
		c.entries = append(c.entries, entry{pattern, outbound.New("the controller", endpoint)})
	}
	slices.SortStableFunc(c.entries, func(a, b entry) int { return narrowestFirst(a.Pattern, b.Pattern) })
	return c, nil
}

// Anywhere is for checks made without a site's configuration. It passes any well-formed URL, and calls none.
func Anywhere() *Client { return &Client{offline: true} }

// Unknown stands in a path for a part that is not known yet, and that may hold any segments.
const Unknown = ""

// Check says why path, under url, may not be called, if so. It makes no call.
// A path with an Unknown part passes if the site allows anything that starts as it does.
func (c *Client) Check(url string, path ...string) error {
	unknown := slices.Index(path, Unknown)
	if unknown >= 0 {
		path = path[:unknown]
	}
	target, err := Request{URL: url}.address(path, nil)
	if err != nil {
		return err
	}
	if c != nil && (c.offline || unknown >= 0 && slices.ContainsFunc(c.entries, func(e entry) bool { return e.liesUnder(target) })) {
		return nil
	}
	_, err = c.clientFor(target)
	return err
}

// CheckRequest is Check for where a request goes, and for where it says to poll.
func (c *Client) CheckRequest(r Request) error {
	if err := c.Check(r.URL, r.Path...); err != nil || len(r.Poll.Path) == 0 {
		return err
	}
	if err := c.Check(r.URL, r.Poll.Path...); err != nil {
		return fmt.Errorf("poll.path: %w", err)
	}
	return nil
}

func (c *Client) clientFor(target address) (*outbound.Client, error) {
	if c != nil {
		for _, entry := range c.entries {
			if entry.matches(target) {
				return entry.client, nil
			}
		}
	}
	return nil, fault.Permanentf(`this site does not allow calls to %s: add {url: "%s"} under controllers in the configuration`, target.base, target.origin)
}

func malformed(err error) error { return fault.Permanentf("the controller's URL %w", err) }
