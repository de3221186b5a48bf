package controller

// AllowsAny reports whether the site has any controller.
func (c *Client) AllowsAny() bool { return c != nil && len(c.entries) > 0 }
