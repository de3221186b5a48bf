// Package external leaves homing to another system. docs/homing.md has the wire format.
package external

import (
	"cmp"
	"context"
	"net/http"

	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
)

const (
	name        = "the homing service"
	maxReplyMiB = 16
)

type service struct{ client *outbound.Client }

// New returns a Service that posts each demand to the endpoint's URL.
func New(endpoint outbound.Endpoint) homing.Service {
	// At keeps a trailing slash, which some servers insist on.
	return service{outbound.New(name, endpoint).At(endpoint.URL)}
}

func (service) Name() string { return name }

type question struct {
	Demand     homing.Demand      `json:"demand"`
	Candidates []homing.Candidate `json:"candidates"`
}

type answer struct {
	Candidates []homing.Judgement `json:"candidates"`
}

func (s service) Consult(ctx context.Context, demand homing.Demand, candidates []homing.Candidate) (homing.Ranking, error) {
	if len(candidates) == 0 {
		return ranking(nil), nil
	}
	reply, err := s.client.Exchange(ctx, outbound.Call{Method: http.MethodPost, Body: question{demand, candidates}, MaxReplyMiB: maxReplyMiB})
	if err != nil {
		return nil, err
	}
	var got answer
	if err := reply.Decode(&got); err != nil {
		return nil, err
	}
	if got.Candidates == nil {
		return nil, fault.Permanentf(`%s answered without a list of "candidates"; check homing.service.url in the configuration`, name)
	}
	for i, j := range got.Candidates {
		unexplained := name + " rejected it"
		if j.Accepted {
			unexplained = name + " accepted it"
		}
		got.Candidates[i].Reason = cmp.Or(reply.Quote(j.Reason), unexplained)
	}
	return ranking(got.Candidates), nil
}

// ranking keeps the service's order, for the offers that are still candidates.
func ranking(judgements []homing.Judgement) homing.Ranking {
	return func(candidates []homing.Candidate) (kept []homing.Judgement) {
		open := make(map[[2]string]bool, len(candidates))
		for _, c := range candidates {
			open[[2]string{c.Provider.ID, c.Offer.Name}] = true
		}
		for _, j := range judgements {
			if key := [2]string{j.Provider, j.Offer}; open[key] {
				kept, open[key] = append(kept, j), false
			}
		}
		return kept
	}
}
