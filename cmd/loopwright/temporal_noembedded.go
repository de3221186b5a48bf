//go:build noembedded

package main

import (
	"context"
	"errors"
)

const hasEmbeddedTemporal = false

func (*server) embedTemporal(context.Context) (*temporalLink, error) {
	return nil, errors.New("this build has no embedded Temporal server: set temporal.address in the file that --config names, " +
		"or use a build made without the noembedded tag")
}
