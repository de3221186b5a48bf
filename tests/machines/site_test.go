package machines_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/loopwright/loopwright/tests/harness"
)

func (s *site) install(blueprint string) harness.Operation {
	s.t.Helper()
	return s.Install(s.name, s.RegisterType(blueprint), nil)
}

// uninstall requires that all machines are returned.
func (s *site) uninstall() harness.Operation {
	s.t.Helper()
	o := s.Uninstall(s.name)
	o.Warnings = s.Succeeds(o).Warnings
	require.Empty(s.t, s.machines(""))
	return o
}

type machine struct {
	ID, State, Cause, Problem string
	Instance, Attempt         int
	CloudID                   string    `json:"cloud_id"`
	Address                   string    `json:"private_address"`
	CreatedAt                 time.Time `json:"created_at"`
	ReleasedAt                time.Time `json:"released_at"`
}

// machines lists those in a state, or "all", or with "" those that are not released.
func (s *site) machines(state string) []machine {
	s.t.Helper()
	return harness.Get[struct{ Machines []machine }](s.t, s.URL("/api/v1/machines?deployment="+s.name+"&state="+state)).Machines
}

func (s *site) awaitMachine(id, what string, holds func(machine) bool) (m machine) {
	s.t.Helper()
	harness.Until(s.t, "the machine "+what, func() bool {
		m = harness.Get[machine](s.t, s.URL("/api/v1/machines/"+id))
		return holds(m)
	})
	return m
}

type cloudStatus struct {
	Name  string
	Hosts []struct{ Address, State string }
	Sweep struct {
		SucceededAt time.Time `json:"succeeded_at"`
		Strays      []struct {
			ID        string
			FirstSeen time.Time `json:"first_seen"`
		}
	}
}

func (s *site) cloud() cloudStatus {
	s.t.Helper()
	all := harness.Get[struct{ Clouds []cloudStatus }](s.t, s.URL("/api/v1/clouds")).Clouds
	return all[slices.IndexFunc(all, func(c cloudStatus) bool { return c.Name == s.name })]
}

func (s *site) hostStates() (states []string) {
	for _, host := range s.cloud().Hosts {
		states = append(states, host.State)
	}
	return states
}

func (s *site) post(route, body string, headers ...string) harness.Reply {
	s.t.Helper()
	return harness.Do(s.t, http.MethodPost, s.URL("/api/v1"+route), body, headers...)
}

func (s *site) operation(id string) (o harness.Operation) {
	o.Links.Status = s.URL("/dcae-deployments/" + s.name + "/operation/" + id)
	return o
}

// awaitOperation waits for the nth operation of a kind, counted from 1, to be accepted.
func (s *site) awaitOperation(kind string, n int) harness.Operation {
	s.t.Helper()
	var ids []string
	harness.Until(s.t, fmt.Sprintf("%s %d is accepted", kind, n), func() bool {
		ids = nil
		for _, o := range slices.Backward(s.Deployment(s.name).Operations) {
			if o.Kind == kind {
				ids = append(ids, o.ID)
			}
		}
		return len(ids) >= n
	})
	return s.operation(ids[n-1])
}

func (s *site) said(o harness.Operation) string { return strings.Join(s.Events(o), "\n") }

func (s *site) workflowID(kind string, o harness.Operation) string {
	return s.name + ":" + kind + ":" + o.ID()
}

// childID is that of the workflow which provisions an install's first machine.
func (s *site) childID(install harness.Operation) string {
	return s.workflowID("install", install) + ":host:0"
}

func (s *site) checkHistory(scenario, workflowID string, absent ...string) {
	s.t.Helper()
	harness.CheckHistory(s.t, scenario, harness.History(s.t, s.DialTemporal(), workflowID, ""), absent...)
}

// trigger has a schedule start its workflow, waits for the end of it, and returns its id.
func (s *site) trigger(schedule string) (workflowID string) {
	s.t.Helper()
	ctx, temporal, asked := s.t.Context(), s.DialTemporal(), time.Now()
	handle := temporal.ScheduleClient().GetHandle(ctx, schedule)
	harness.Until(s.t, "the schedule exists", func() bool {
		return handle.Trigger(ctx, client.ScheduleTriggerOptions{Overlap: enumspb.SCHEDULE_OVERLAP_POLICY_BUFFER_ALL}) == nil
	})
	harness.Until(s.t, "the schedule starts "+schedule, func() bool {
		description, err := handle.Describe(ctx)
		require.NoError(s.t, err)
		for _, action := range description.Info.RecentActions {
			if action.ActualTime.After(asked) {
				workflowID = action.StartWorkflowResult.WorkflowID
			}
		}
		return workflowID != ""
	})
	harness.History(s.t, temporal, workflowID, "")
	return workflowID
}
