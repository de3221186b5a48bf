package main

import (
	"cmp"

	"github.com/loopwright/loopwright/drivers/dmaap/buscontroller"
)

const defaultDMaaPOwner = "dcaeorch"

func (s *site) addDMaaP() error {
	settings := s.settings.DMaaP
	if settings == nil {
		return nil
	}
	endpoint, err := s.endpoint("dmaap", settings.Endpoint)
	s.DMaaP = buscontroller.New(endpoint, cmp.Or(settings.Owner, defaultDMaaPOwner))
	return err
}
