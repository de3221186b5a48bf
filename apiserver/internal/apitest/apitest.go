// Package apitest holds handlers to their OpenAPI description.
package apitest

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"
	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/require"
)

var ginParameter = regexp.MustCompile(`:(\w+)`)

// Client calls a router and fails the test on any reply that its description
// does not allow, and on any successful request that it does not allow.
type Client struct {
	t         testing.TB
	handler   http.Handler
	described routers.Router
}

// New requires that the router has exactly the routes of the description.
func New(t testing.TB, router *gin.Engine, description []byte) *Client {
	t.Helper()
	document, err := openapi3.NewLoader().LoadFromData(description)
	require.NoError(t, err)
	require.NoError(t, document.Validate(t.Context()))

	var served, documented []string
	for _, route := range router.Routes() {
		served = append(served, route.Method+" "+ginParameter.ReplaceAllString(route.Path, "{$1}"))
	}
	for path, item := range document.Paths.Map() {
		for method := range item.Operations() {
			documented = append(documented, method+" "+path)
		}
	}
	require.ElementsMatch(t, documented, served, "described routes (A) and served routes (B)")

	described, err := gorillamux.NewRouter(document)
	require.NoError(t, err)
	return &Client{t: t, handler: router, described: described}
}

// Do sends a request to http://example.com. A body is typed as JSON unless
// headers, which are name and value in turn, say otherwise.
func (c *Client) Do(method, target, body string, headers ...string) *httptest.ResponseRecorder {
	c.t.Helper()
	request := httptest.NewRequestWithContext(c.t.Context(), method, target, strings.NewReader(body))
	if body != "" {
		request.Header.Set("Content-Type", "application/json")
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	reply := httptest.NewRecorder()
	c.handler.ServeHTTP(reply, request)

	route, parameters, err := c.described.FindRoute(request)
	if err != nil {
		require.Contains(c.t, []int{http.StatusNotFound, http.StatusMethodNotAllowed}, reply.Code, "%s %s is not described", method, target)
		return reply
	}
	request.Body = io.NopCloser(strings.NewReader(body))
	input := &openapi3filter.RequestValidationInput{Request: request, Route: route, PathParams: parameters}
	if reply.Code < http.StatusMultipleChoices {
		require.NoError(c.t, openapi3filter.ValidateRequest(c.t.Context(), input), "accepted request %s %s", method, target)
	}
	require.NoError(c.t, openapi3filter.ValidateResponse(c.t.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input,
		Status:                 reply.Code,
		Header:                 reply.Header(),
		Body:                   io.NopCloser(bytes.NewReader(reply.Body.Bytes())),
		Options:                &openapi3filter.Options{IncludeResponseStatus: true},
	}), "reply to %s %s: %s", method, target, reply.Body)
	return reply
}
