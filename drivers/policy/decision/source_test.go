package decision_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/decision"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/tests/testbed/policytest"
)

func TestMessagesWaitForTheirGroup(t *testing.T) {
	server := policytest.Decision(t)
	listen := func(group string) *policytest.Recording {
		return policytest.Record(t, decision.NewSource(outbound.Endpoint{URL: server.NotificationsURL}, group))
	}
	server.Publish("a", `{"n": 1}`)
	heard := listen("ours")
	require.Equal(t, "connected", heard.Next())
	server.Publish("a", `{"n": 2}`)
	assert.Equal(t, "[+a@2.0.0]", heard.Next())

	server.AwaitListeners(t, 1)
	server.DropConnections()
	require.ErrorAs(t, heard.End(), new(*outbound.UnreachableError))
	server.Withdraw("a")
	heard, other := listen("ours"), listen("an/other")
	assert.Equal(t, "[-a@2.0.0 -a@1.0.0]", heard.Next())
	assert.Equal(t, "connected", heard.Next())
	assert.Equal(t, "connected", other.Next())

	server.Notify(policy.Notice{ID: "b", Version: "2.0.0"}, policy.Notice{ID: "b", Version: "1.0.0", Removed: true})
	assert.Equal(t, "[-b@1.0.0 +b@2.0.0]", heard.Next())
	assert.Equal(t, "[-b@1.0.0 +b@2.0.0]", other.Next())
	server.SetNotificationsDown(true)
	assert.Error(t, heard.End())
}

// afterOneLongPoll ends its connection instead of pausing.
func afterOneLongPoll(t *testing.T, reply string) (*policytest.Recording, error) {
	replies := make(chan string, 1)
	replies <- reply
	routes := http.NewServeMux()
	routes.HandleFunc("GET /topic/group/{consumer}", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery == "timeout=15000" && len(replies) > 0 {
			_, _ = io.WriteString(w, <-replies)
		} else {
			_, _ = io.WriteString(w, "[]")
		}
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	paused := errors.New("paused")
	// The timeout alone would let no poll through.
	source := decision.NewSource(outbound.Endpoint{URL: server.URL + "/topic/", Timeout: time.Nanosecond}, "group")
	return policytest.Record(t, decision.SleepingWith(func(context.Context, time.Duration) error { return paused }, source)), paused
}

func TestOddRepliesAndThePauseAfterNothing(t *testing.T) {
	const failed = `{"policy-id": "a", "policy-version": "2.0.0", "success-count": 0, "failure-count": 1}`
	for reply, want := range map[string][]string{
		`[]`:   nil,
		`null`: nil,
		`[{"deployed-policies": [{"policy-id": "a", "policy-version": 3}], "undeployed-policies": null}]`:                  {"[+a@3]"},
		`[{"deployed-policies": [` + failed + `]}, {"undeployed-policies": [` + failed + `]}]`:                             {"[+a@]", "[+a@]"},
		`[{"deployed-policies": [{"policy-id": "a", "policy-version": "2.0.0", "success-count": 1, "failure-count": 1}]}]`: {"[+a@2.0.0]"},
		`["not JSON", 7, "{\"undeployed-policies\": [{}, {\"policy-id\": \"a\"}]}"]`:                                       {"[-a@]", "connected"},
	} {
		heard, paused := afterOneLongPoll(t, reply)
		for _, event := range append([]string{"connected"}, want...) {
			require.Equal(t, event, heard.Next(), reply)
		}
		assert.ErrorIs(t, heard.End(), paused, reply)
	}
}

func TestWrongTopicURL(t *testing.T) {
	page, _ := serve(t, "<html>sign in</html>")
	for remedy, url := range map[string]string{"check its URL": page, "there is no topic": policytest.Decision(t).NotificationsURL + "S"} {
		assert.ErrorContains(t, policytest.Record(t, decision.NewSource(outbound.Endpoint{URL: url}, "group")).End(), remedy)
	}
}
