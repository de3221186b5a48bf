package main

import (
	"cmp"
	"strings"

	"github.com/loopwright/loopwright/apiserver"
	"github.com/loopwright/loopwright/apiserver/console"
)

func (s *server) consoleRoutes() []apiserver.Part { return []apiserver.Part{console.Pages{}} }

func (s *server) consoleURL() string {
	return strings.TrimSuffix(cmp.Or(s.settings.API.PublicURL, s.listeners.url(s.listeners.api)), "/") + "/console/"
}
