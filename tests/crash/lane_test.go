package crash_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"syscall"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/wire"
	"github.com/loopwright/loopwright/tests/harness"
)

const policies = 4

func policyID(n int) string { return fmt.Sprint("crash.Config_MS_", n%policies) }

// settings are the inputs of a loop.
type settings struct {
	Limit    int    `json:"limit"`
	Mode     string `json:"mode"`
	Replicas int    `json:"replicas"`
	Image    string `json:"image"`
	PolicyID string `json:"policy_id"`
}

// lane is a client that owns one deployment id. It knows what must exist from nothing but the final statuses that it was given.
type lane struct {
	*run
	id   string
	dice *rand.Rand
	// blueprint is "" while nothing is installed.
	blueprint    string
	first, wants settings
}

// turn rolls all its dice first, so that what a seed asks for does not depend on how earlier turns went.
func (l *lane) turn() {
	choice, interruption := l.dice.IntN(100), l.dice.IntN(10)
	next := settings{l.dice.IntN(1000), []string{"quiet", "loud"}[l.dice.IntN(2)], 1 + l.dice.IntN(2), "test/probe:1", policyID(l.dice.IntN(policies))}
	if l.dice.IntN(12) == 0 {
		next.Image = "test/probe:broken"
	}
	switch {
	case l.blueprint == "" && choice < 25:
		l.install("consumer", settings{}, interruption)
	case l.blueprint == "":
		l.install("loop", next, interruption)
	case l.blueprint == "consumer" || choice < 30:
		l.await(l.uninstall())
	case choice < 65:
		l.change("update", wire.Update{Inputs: l.inputs(next)}, next, interruption)
	case choice < 75:
		l.change("rollback", wire.Rollback{Revision: 1}, l.first, interruption)
	case choice < 85:
		for _, p := range l.processes(l.id) {
			_ = syscall.Kill(p.PID, syscall.SIGKILL)
		}
		l.until("its processes have ended", func() bool { return len(l.processes(l.id)) == 0 })
		l.heal()
	default:
		l.engine.Publish(next.PolicyID, fmt.Sprintf(`{"limit":%d}`, next.Limit))
		l.note("policy change")
	}
}

func (l *lane) inputs(s settings) harness.Inputs {
	inputs := harness.Inputs{"name": l.id}
	if s != (settings{}) {
		require.NoError(l.t, json.Unmarshal([]byte(harness.JSON(l.t, s)), &inputs))
	}
	return inputs
}

func (l *lane) install(blueprint string, s settings, interruption int) {
	o := l.ask(http.MethodPost, "deployments", wire.Install{ID: l.id, ServiceTypeID: l.types[blueprint], Inputs: l.inputs(s)})
	l.blueprint, l.first, l.wants = blueprint, s, s
	if o = l.interrupt(o, interruption); o.Status != "succeeded" {
		l.blueprint = ""
	}
}

func (l *lane) uninstall() wire.Operation {
	l.blueprint = ""
	return l.ask(http.MethodDelete, "deployments/"+l.id, struct{}{})
}

func (l *lane) change(verb string, body any, to settings, interruption int) {
	o := l.ask(http.MethodPost, "deployments/"+l.id+"/"+verb, body)
	if o.ID == "" {
		return // there was nothing to change
	}
	if o = l.interrupt(o, interruption); o.Status == "succeeded" {
		l.wants = to
	} else if l.blueprint != "" && strings.Contains(o.Cause, "degraded") {
		l.heal()
	}
}

func (l *lane) heal() {
	l.until("a heal succeeds", func() bool {
		return l.await(l.ask(http.MethodPost, "deployments/"+l.id+"/heal", wire.Consent{})).Status == "succeeded"
	})
}

// interrupt cancels one operation in ten, and overtakes another with an uninstall. It returns the final status.
func (l *lane) interrupt(o wire.Operation, interruption int) wire.Operation {
	switch interruption {
	case 0:
		l.call(http.MethodPost, "operations/"+o.ID+"/cancel", "{}", uuid.NewString())
	case 1:
		defer l.await(l.uninstall())
	}
	return l.await(o)
}

// until outlasts many storms. A retry may have backed off for as long as a lull, so not every lull ends an operation.
func (l *lane) until(what string, holds func() bool) {
	l.t.Helper()
	deadline := time.Now().Add(5 * harness.Patience)
	for ticks := time.Tick(400 * time.Millisecond); !holds(); <-ticks {
		require.True(l.t, time.Now().Before(deadline), "%s gave up waiting until %s", l.id, what)
	}
}

// ask repeats a request under one id until it is accepted. A 409 means that a cleanup still holds the deployment.
func (l *lane) ask(method, route string, body any) wire.Operation {
	var reply harness.Reply
	requestID := uuid.NewString()
	l.until(method+" "+route+" is accepted", func() bool {
		reply = l.call(method, route, harness.JSON(l.t, body), requestID)
		return reply.Status > 0 && reply.Status < http.StatusInternalServerError && reply.Status != http.StatusConflict
	})
	if reply.Status == http.StatusNoContent {
		return wire.Operation{}
	}
	return harness.Decode[wire.Accepted](l.t, reply, http.StatusAccepted).Operation
}

func (l *lane) await(o wire.Operation) wire.Operation {
	l.until(o.Kind+" "+o.ID+" has a final status", func() bool {
		if reply := l.call(http.MethodGet, "operations/"+o.ID, "", ""); reply.Status > 0 && reply.Status < http.StatusInternalServerError {
			o = harness.Decode[wire.OperationDetail](l.t, reply, http.StatusOK).Operation
		}
		return o.Status != "processing"
	})
	l.operations.Add(1)
	l.note(o.Kind + " " + o.Status)
	return o
}

// owns lists what the lane's deployment must have outside.
func (l *lane) owns() (lines []string) {
	switch l.blueprint {
	case "consumer":
		lines = []string{"row " + l.id, "tunnel /" + l.id, "share"}
	case "loop":
		newest, _ := l.engine.Newest(l.wants.PolicyID)
		lines = []string{
			"row " + l.id, fmt.Sprintf(`key %s "limit":%d`, l.id, l.wants.Limit), "key " + l.id + ":policies/event ",
			fmt.Sprintf("key %s:policies/items/%s %s", l.id, l.wants.PolicyID, limit.FindString(newest)),
		}
		for range l.wants.Replicas {
			lines = append(lines, "process "+l.id+" "+l.wants.Mode)
		}
	}
	return lines
}
