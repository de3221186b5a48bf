package activities

import "context"

const (
	republishConfiguration = "RepublishConfiguration"
	reviseInInventory      = "ReviseInInventory"
)

func revisionDomain() domain {
	return domain{steps: map[string]stepFunc{republishConfiguration: (*step).republish, reviseInInventory: (*step).reregister}}
}

func (s *step) republish(ctx context.Context) error { return s.publishFirst(ctx) }

func (s *step) reregister(ctx context.Context) error { return s.register(ctx) }
