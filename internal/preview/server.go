package preview

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/loopwright/loopwright/internal/apiclient"
	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/outbound"
)

// Server asks a running Loopwright what its Site would answer.
type Server struct{ client *outbound.Client }

// NewServer takes the URL of the main listener. A user and password in it are sent as basic authentication,
// in place of the environment's token.
func NewServer(base string) (Server, error) {
	u, err := url.Parse(base)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.RawQuery != "" || u.Fragment != "" {
		return Server{}, errors.New("the server must be given as a URL, such as http://127.0.0.1:8080")
	}
	access, err := apiclient.FromEnvironment()
	if err != nil {
		return Server{}, err
	}
	endpoint := outbound.Endpoint{Username: u.User.Username(), TLS: access.TLS, Timeout: 2 * time.Minute}
	endpoint.Password, _ = u.User.Password()
	if endpoint.Username == "" && access.Authorization != "" {
		endpoint.Headers = map[string]string{"Authorization": access.Authorization}
	}
	u.User = nil
	endpoint.URL = u.String()
	return Server{outbound.New("the server", endpoint)}, nil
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
	if reply.Status == http.StatusUnauthorized {
		return answer, fmt.Errorf("%w; set LOOPWRIGHT_TOKEN to a token that it accepts", reply.Err())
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
