package main

import (
	"github.com/loopwright/loopwright/apiserver"
)

func (s *server) auditRoutes() []apiserver.Part { return nil }
