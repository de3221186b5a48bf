// Package homing picks the provider of an allotted resource. Which providers
// could serve at all is decided here; a Service says which of them are wanted,
// and in what order.
package homing

import (
	"context"

	"github.com/loopwright/loopwright/internal/plan"
)

// Service chooses among providers.
type Service interface {
	// Name is recorded with each decision.
	Name() string
	// Consult may call another system. Refusals that a retry cannot cure are marked with fault.Permanent.
	Consult(ctx context.Context, demand Demand, candidates []Candidate) (Ranking, error)
}

// Ranking judges candidates, the best first. One that it leaves out is rejected.
// It makes no call, since it runs in the transaction that reserves, on the
// candidates as they are by then.
type Ranking func(candidates []Candidate) []Judgement

// Judgement is a Service's word on one candidate.
type Judgement struct {
	Provider string `json:"provider"`
	Offer    string `json:"offer"`
	Accepted bool   `json:"accepted"`
	// Reason is a phrase about the candidate, such as "it is 12 km away".
	Reason string `json:"reason"`
}

// Rule orders the candidates that fit.
type Rule string

// Each rule breaks ties by provider id, then by the name of the offer.
const (
	Spread  Rule = "spread"
	Pack    Rule = "pack"
	Nearest Rule = "nearest"
)

// Demand is one need of one consumer.
type Demand struct {
	Deployment string `json:"deployment"`
	Node       string `json:"node"`
	// Types holds the node's type and then its ancestors.
	Types []string  `json:"types"`
	Need  plan.Need `json:"need"`
	Wishes
}

// Wishes are what a consumer says in its allotment property.
type Wishes struct {
	Amount int `json:"amount"`
	// Rule is empty for the site's.
	Rule Rule `json:"rule,omitempty"`
	// Provider, if set, is the id of the only one that will do.
	Provider string   `json:"provider,omitempty"`
	Location Location `json:"location,omitzero"`
	// WithinKM, unless 0, is the greatest distance from Location.
	WithinKM float64 `json:"within_km,omitempty"`
}

// Location is a named place, a point on the globe, or both.
type Location struct {
	Name string `json:"name,omitempty"`
	// Latitude and Longitude are in degrees. Both are set, or neither.
	Latitude  *float64 `json:"latitude,omitempty"`
	Longitude *float64 `json:"longitude,omitempty"`
}

// Provider is a running service that others may take shares of.
type Provider struct {
	ID string `json:"id"`
	// Deployment and Node are empty for a provider that something else runs.
	Deployment string `json:"deployment,omitempty"`
	Node       string `json:"node,omitempty"`
	// State is Running, or that of its deployment.
	State string `json:"state"`
	Type  string `json:"type,omitempty"`
	// Ancestors are the types that Type derives from, nearest first.
	Ancestors []string   `json:"ancestors,omitempty"`
	Model     plan.Model `json:"model,omitzero"`
	Location  Location   `json:"location,omitzero"`
	// Attributes holds its properties too, with secrets masked.
	Attributes map[string]any `json:"attributes,omitempty"`
	Offers     []Offer        `json:"offers,omitempty"`
}

// Running is the State of a provider that takes new consumers.
const Running = "running"

// ControllerAttribute holds the URL of a provider's controller.
const ControllerAttribute = "controller"

// Offer is one capability of a provider, and how much of it is taken.
type Offer struct {
	plan.Offer
	// Capacity is nil if there is no limit.
	Capacity  *int `json:"capacity,omitempty"`
	Used      int  `json:"used"`
	Consumers int  `json:"consumers"`
}

// Candidate is an offer that has room for a demand. Its Provider lists no Offers.
type Candidate struct {
	Provider Provider `json:"provider"`
	Offer    Offer    `json:"offer"`
}
