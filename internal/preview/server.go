package preview

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/loopwright/loopwright/internal/apiclient"
	"github.com/loopwright/loopwright/internal/blueprint"
)

// Server asks a running Loopwright what its Site would answer.
type Server struct{ Client *apiclient.Client }

// Validate is Site.Validate.
func (s Server) Validate(ctx context.Context, request Request) (Verdict, error) {
	answer, err := s.ask(ctx, "/api/v1/validate", request)
	return answer.Verdict, err
}

// Plan is Site.Plan.
func (s Server) Plan(ctx context.Context, request Request) (Plan, error) {
	return s.ask(ctx, "/api/v1/plan", request)
}

// PlanType is Plan for a service type that is registered.
func (s Server) PlanType(ctx context.Context, id string, inputs map[string]any) (Plan, error) {
	return s.post(ctx, "/api/v1/plan", map[string]any{"service_type_id": id}, &blueprint.Inputs{Values: inputs})
}

func (s Server) ask(ctx context.Context, route string, request Request) (Plan, error) {
	template, gathered, err := portable(request.Source)
	if problems, invalid := errors.AsType[blueprint.Problems](err); invalid {
		return Plan{Verdict: Verdict{Problems: problems}}, nil
	} else if err != nil {
		return Plan{}, fmt.Errorf("%s: %w", request.File, err)
	}
	answer, err := s.post(ctx, route, map[string]any{"blueprint": template, "file": request.File}, request.Inputs)
	if gathered {
		relabel(answer.Problems, request.Source)
		relabel(answer.Warnings, request.Source)
	}
	return answer, err
}

func (s Server) post(ctx context.Context, route string, question map[string]any, inputs *blueprint.Inputs) (answer Plan, err error) {
	if inputs != nil {
		question["inputs"] = json.RawMessage("{}") // none are given, which null would not say
		if len(inputs.Values) > 0 {
			question["inputs"] = inputs.Values
		}
	}
	err = s.Client.Do(ctx, http.MethodPost, route, question, &answer)
	if refusal, ok := errors.AsType[*apiclient.StatusError](err); ok && refusal.Status == http.StatusUnprocessableEntity {
		if apiclient.Unmarshal(refusal.Body, &answer) == nil && len(answer.Problems) > 0 {
			return answer, nil
		}
	}
	if err == nil && answer.Valid == (len(answer.Problems) > 0) {
		return Plan{}, s.Client.Foreign()
	}
	return answer, err
}
