package main

import (
	"github.com/loopwright/loopwright/apiserver"
)

func (s *server) consoleRoutes() []apiserver.Part { return nil }
