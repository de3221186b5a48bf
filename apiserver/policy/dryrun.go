package policy

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"sync"

	"github.com/gin-gonic/gin"
	"golang.org/x/sync/errgroup"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/internal/delivery"
)

const questionsAtOnce = 8

// survey is the engine's answers about all that components follow.
type survey struct {
	Latest  map[string]policy.Policy `json:"latest_policies"`
	Errored map[string]policy.Policy `json:"errored_policies"`
	Update  struct {
		CatchUp bool                       `json:"catch_up"`
		Latest  map[string]policy.Policy   `json:"latest_policies"`
		Removed map[string]bool            `json:"removed_policies"`
		Matches map[string]map[string]bool `json:"policy_filter_matches"`
	} `json:"policy_update"`

	mutex sync.Mutex
	// selectedBy holds filter ids by policy id.
	selectedBy map[string][]string
}

// dryRun shows what a catch-up would find, and changes nothing.
func (a api) dryRun(c *gin.Context) error {
	demand, err := a.Inbox.Ledger.Demand(c.Request.Context())
	if err != nil {
		return err
	}
	if len(demand.Policies)+len(demand.Filters) == 0 {
		c.JSON(http.StatusNotFound, gin.H{"warning": "got no deployed policies"})
		return nil
	}
	s := &survey{Latest: map[string]policy.Policy{}, Errored: map[string]policy.Policy{}, selectedBy: map[string][]string{}}
	group, ctx := errgroup.WithContext(c.Request.Context())
	group.SetLimit(questionsAtOnce)
	for id := range demand.Policies {
		group.Go(func() error { return s.look(ctx, a.Engine, id) })
	}
	for id, filter := range demand.Filters {
		group.Go(func() error { return s.search(ctx, a.Engine, id, filter) })
	}
	if err := group.Wait(); err != nil {
		_ = c.Error(err)
		c.JSON(failureStatus(err), gin.H{"error": "the policy engine could not be asked; the server's log has the cause under request id " + web.RequestID(c)})
		return nil
	}
	s.compare(demand)
	c.PureJSON(http.StatusOK, s)
	return nil
}

func (s *survey) look(ctx context.Context, engine policy.Engine, id string) error {
	p, err := engine.Latest(ctx, id)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if unusable, is := errors.AsType[*policy.UnusableError](err); is {
		s.Errored[id] = unusable.Policy
	} else if err == nil {
		s.Latest[id] = p
	} else if !errors.Is(err, policy.ErrNotFound) {
		return err
	}
	return nil
}

func (s *survey) search(ctx context.Context, engine policy.Engine, filterID string, filter policy.Filter) error {
	all := filter
	all.Unique = false
	found, err := engine.Matching(ctx, all)
	if err != nil {
		return err
	}
	if filter.Unique {
		found, _ = filter.Select(found) // a tie selects nothing new
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, p := range found {
		s.Latest[p.ID], s.selectedBy[p.ID] = p, append(s.selectedBy[p.ID], filterID)
	}
	return nil
}

// compare goes by content, not by version.
func (s *survey) compare(demand delivery.Demand) {
	u := &s.Update
	u.CatchUp, u.Latest, u.Removed, u.Matches = true, map[string]policy.Policy{}, map[string]bool{}, map[string]map[string]bool{}
	for id, p := range s.Latest {
		usage := demand.Policies[id]
		if !usage.Lacking && slices.Equal(slices.Collect(maps.Keys(usage.Versions)), []string{p.Digest()}) {
			continue
		}
		u.Latest[id], u.Matches[id] = p, map[string]bool{}
		for _, filterID := range s.selectedBy[id] {
			u.Matches[id][filterID] = true
		}
	}
	for id, usage := range demand.Policies {
		_, served := s.Latest[id]
		if _, errored := s.Errored[id]; !served && !errored && len(usage.Versions) > 0 {
			u.Removed[id] = true
		}
	}
}
