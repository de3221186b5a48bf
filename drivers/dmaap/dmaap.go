// Package dmaap provisions topics, feeds and their clients.
package dmaap

// Controller is the DMaaP bus controller.
type Controller interface{ Target() string }
