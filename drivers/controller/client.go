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

// Check says why url may not be called, if so. It makes no call.
func (c *Client) Check(url string) error {
	target, err := parseAddress(url)
	if err != nil {
		return malformed(err)
	}
	if c != nil && c.offline {
		return nil
	}
	_, err = c.clientFor(target)
	return err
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
