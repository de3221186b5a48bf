package demo

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"time"

	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/outbound"
)

const pollInterval = 100 * time.Millisecond

// call sends body, unless nil, and reads the answer into reply.
func call(ctx context.Context, to *outbound.Client, method, path string, body, reply any) error {
	answer, err := to.Do(ctx, method, path, body)
	if err == nil {
		err = answer.Decode(reply)
	}
	if err != nil {
		return fmt.Errorf("%s %s: %w", method, path, err)
	}
	return nil
}

// accepted is the answer to a PUT or DELETE of a deployment.
type accepted struct {
	Links struct {
		Status string `json:"status"`
	} `json:"links"`
}

// operationID takes the link apart, where CLAMP would follow it: api.public_url
// may lead through a proxy that the demo cannot reach.
func (a accepted) operationID() string { return path.Base(a.Links.Status) }

// failedError is an operation that ended badly.
type failedError struct{ kind, cause string }

func (e *failedError) Error() string { return "the " + e.kind + " failed: " + e.cause }

// follow polls an operation's status until it is final, and prints its steps as they happen.
func (d *demo) follow(ctx context.Context, route string, operation accepted) (workflowURL string, err error) {
	id := url.PathEscape(operation.operationID())
	for shown := 0; ; {
		var status struct {
			Type   string `json:"operationType"`
			Status string `json:"status"`
			Error  string `json:"error"`
		}
		if err := call(ctx, d.api, http.MethodGet, route+"/operation/"+id, nil, &status); err != nil {
			return "", err
		}
		var progress struct {
			Operation struct {
				WorkflowURL string `json:"workflow_url"`
			} `json:"operation"`
			Events []struct {
				Message string `json:"message"`
			} `json:"events"`
		}
		if err := call(ctx, d.api, http.MethodGet, "/api/v1/operations/"+id, nil, &progress); err != nil {
			return "", err
		}
		for ; shown < len(progress.Events); shown++ {
			d.detail("processing: %s", progress.Events[shown].Message)
		}
		switch status.Status {
		case "succeeded":
			d.detail("%s succeeded", status.Type)
			return progress.Operation.WorkflowURL, nil
		case "failed":
			return "", &failedError{status.Type, status.Error}
		}
		if err := clock.Sleep(ctx, pollInterval); err != nil {
			return "", err
		}
	}
}
