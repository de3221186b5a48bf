package preview

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/loopwright/loopwright/internal/apiclient"
	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/outbound"
)

// Server asks a running Loopwright what its Site would answer.
type Server struct{ client *outbound.Client }

// NewServer takes the URL of the main listener, as apiclient.Endpoint does.
func NewServer(base string) (Server, error) {
	endpoint, err := apiclient.Endpoint(base)
	endpoint.Timeout = 2 * time.Minute
	return Server{outbound.New("the server", endpoint)}, err
}

// Validate is Site.Validate.
func (s Server) Validate(ctx context.Context, request Request) (Verdict, error) {
	answer, err := s.ask(ctx, "/api/v1/validate", request)
	return answer.Verdict, err
}

// Plan is Site.Plan.
func (s Server) Plan(ctx context.Context, request Request) (Plan, error) {
	return s.ask(ctx, "/api/v1/plan", request)
}

func (s Server) ask(ctx context.Context, route string, request Request) (answer Plan, err error) {
	template, gathered, err := portable(request.Source)
	if problems, invalid := errors.AsType[blueprint.Problems](err); invalid {
		return Plan{Verdict: Verdict{Problems: problems}}, nil
	} else if err != nil {
		return answer, fmt.Errorf("%s: %w", request.File, err)
	}
	question := map[string]any{"blueprint": template, "file": request.File}
	if request.Inputs != nil {
		question["inputs"] = json.RawMessage("{}") // none are given, which null would not say
		if len(request.Inputs.Values) > 0 {
			question["inputs"] = request.Inputs.Values
		}
	}
	reply, err := s.client.Do(ctx, http.MethodPost, route, question)
	if err != nil {
		return answer, err
	}
	if err := reply.Err(); err != nil && reply.Status != http.StatusUnprocessableEntity {
		return answer, err
	}
	decoder := json.NewDecoder(bytes.NewReader(reply.Body))
	decoder.UseNumber()
	if decoder.Decode(&answer) != nil || answer.Valid == (len(answer.Problems) > 0) {
		return Plan{}, fmt.Errorf("what answers at %s is not Loopwright's API; give the address that it serves under --listen", s.client.URL())
	}
	if gathered {
		relabel(answer.Problems, request.Source)
		relabel(answer.Warnings, request.Source)
	}
	return answer, nil
}
