package main

import (
	"github.com/loopwright/loopwright/apiserver"
	"github.com/loopwright/loopwright/internal/admission"
)

func (s *server) driftRoutes(desk *admission.Desk) []apiserver.Part { return nil }
