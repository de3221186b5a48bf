package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/loopwright/loopwright/drivers/controller"
	builtinhoming "github.com/loopwright/loopwright/drivers/homing/builtin"
	externalhoming "github.com/loopwright/loopwright/drivers/homing/external"
	"github.com/loopwright/loopwright/internal/outbound"
)

func (s *site) addAllotments() error {
	return errors.Join(s.addControllers(), s.addHoming())
}

func (s *site) addControllers() (err error) {
	var allowed []outbound.Endpoint
	var problems []error
	for i, entry := range s.settings.Controllers {
		endpoint, err := s.endpoint(fmt.Sprintf("controllers[%d]", i), entry)
		allowed, problems = append(allowed, endpoint), append(problems, err)
	}
	s.Controllers, err = controller.New(allowed)
	return cmp.Or(errors.Join(problems...), err)
}

func (s *site) addHoming() error {
	settings := s.settings.Homing
	if settings.Service == nil {
		s.Homing = builtinhoming.New(settings.Rule)
		return nil
	}
	endpoint, err := s.endpoint("homing.service", *settings.Service)
	s.Homing = externalhoming.New(endpoint)
	return err
}
