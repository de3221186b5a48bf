package main

import (
	"context"

	"github.com/loopwright/loopwright/apiserver"
	growthapi "github.com/loopwright/loopwright/apiserver/growth"
	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/growth"
	"github.com/loopwright/loopwright/workers"
)

// growthSource is what this process passes on to the machines that it puts Loopwright on.
func (s *server) growthSource() growth.Source {
	if s.seed != nil {
		return *s.seed
	}
	settings := s.settings
	// A worker has no listeners from which to tell where config binding is.
	if b := &settings.ConfigBinding; s.binding.advertised.IsValid() {
		b.Advertise, b.HTTPPort, b.HTTPSPort = s.binding.advertised.String(), s.binding.httpPort, s.binding.tlsPort
	}
	return growth.Source{Settings: settings, Pollers: s.pollers}
}

func (s *server) pollers(ctx context.Context, pool string) (identities []string, err error) {
	statuses, err := workers.Survey(ctx, s.temporal.client, []string{pool})
	for _, status := range statuses {
		for _, poller := range status.Pollers {
			identities = append(identities, poller.Identity)
		}
	}
	return identities, err
}

func (s *server) keeper(desk *admission.Desk) growth.Keeper {
	return growth.Keeper{Desk: desk, Fleet: fleet.New(s.db), Source: s.site.Growth}
}

func (s *server) growthRoutes(desk *admission.Desk) []apiserver.Part {
	return []apiserver.Part{growthapi.API{Keeper: s.keeper(desk)}}
}
