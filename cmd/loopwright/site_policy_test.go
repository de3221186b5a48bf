package main

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/tests/testbed/policytest"
)

func TestPolicySourceFollowsTheSettings(t *testing.T) {
	calls := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, _, _ := r.BasicAuth()
		calls <- user + "@" + r.URL.Path
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer server.Close()
	engine := config.Endpoint{URL: server.URL + "/gateway/pdp/api", Username: "pdp"}
	old, current := &config.Engine{API: config.LegacyAPI, Endpoint: engine}, &config.Engine{API: config.DecisionAPI, Endpoint: engine}
	own := config.Endpoint{URL: server.URL + "/own"}
	for _, test := range []struct {
		settings config.Policy
		call     string
	}{
		{config.Policy{}, ""},
		{config.Policy{Engine: current}, ""},
		{config.Policy{Engine: old, Notifications: &config.Notifications{Disabled: true}}, ""},
		{config.Policy{Engine: old}, "^pdp@/gateway/pdp/notifications$"},
		{config.Policy{Engine: old, Notifications: &config.Notifications{Endpoint: own}}, "^@/own$"},
		{config.Policy{Engine: current, Notifications: &config.Notifications{Endpoint: own}}, "^@/own/loopwright-0123456789ab/."},
		{config.Policy{Engine: current, Notifications: &config.Notifications{Endpoint: own, ConsumerGroup: "g"}}, "^@/own/g/."},
	} {
		source, err := (&site{settings: config.Config{Policy: test.settings}}).policySource("0123456789abcdef")
		require.NoError(t, err)
		if test.call == "" {
			assert.Nil(t, source)
			continue
		}
		require.ErrorContains(t, policytest.Record(t, source).End(), "503")
		assert.Regexp(t, test.call, <-calls)
	}
}
