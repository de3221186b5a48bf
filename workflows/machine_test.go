package workflows_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/internal/clouds"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store/storetest"
	"github.com/loopwright/loopwright/workflows"
)

// errHangs is the outcome of a step that never ends.
var errHangs = activity.ErrResultPending

// provision runs the provisioning workflow on a simulated clock, with steps that end as they are told.
// A step goes by a name such as "Start 2", where the number is the attempt whose machine it was given.
type provision struct {
	*testsuite.TestWorkflowEnvironment
	limits activities.MachineAttempt
	// outcomes has the errors of a step's tries, in turn. Once they are used up, it succeeds.
	outcomes map[string][]error

	mutex  sync.Mutex
	steps  []string
	at     map[string]time.Duration // when each step was last tried
	causes []string
}

func newProvision(outcomes map[string][]error) *provision {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	return &provision{
		TestWorkflowEnvironment: suite.NewTestWorkflowEnvironment().SetTestTimeout(time.Minute),
		limits:                  activities.MachineAttempt{Timeout: time.Hour, Attempts: 3, Backoff: time.Minute},
		outcomes:                outcomes, at: map[string]time.Duration{},
	}
}

func (p *provision) run() error {
	began := p.Now()
	try := func(activityName, machine, cause string) (err error) {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		step := strings.TrimSuffix(activityName, "Machine") + " " + machine
		p.steps, p.at[step] = append(p.steps, step), p.Now().Sub(began).Truncate(time.Minute)
		if cause != "" {
			p.causes = append(p.causes, cause)
		}
		if left := p.outcomes[step]; len(left) > 0 {
			err, p.outcomes[step] = left[0], left[1:]
		}
		return err
	}
	workflows.Register(p)
	p.RegisterActivityWithOptions(func(_ context.Context, _ string, _ activities.Subject, number int) (activities.MachineAttempt, error) {
		attempt := p.limits
		attempt.ID = strconv.Itoa(number)
		return attempt, try(activities.RecordMachine, attempt.ID, "")
	}, activity.RegisterOptions{Name: activities.RecordMachine})
	for _, name := range []string{activities.StartMachine, activities.ReachMachine, activities.InstallMachine, activities.VerifyMachine, activities.ReleaseMachine} {
		p.RegisterActivityWithOptions(func(_ context.Context, _ string, subject activities.Subject) error {
			return try(name, subject.Machine, subject.Cause)
		}, activity.RegisterOptions{Name: name})
	}
	p.ExecuteWorkflow(activities.ProvisionMachine, "operation", activities.Subject{Node: "host"})
	return p.GetWorkflowError()
}

func (p *provision) cancelledAfter(t *testing.T, wait time.Duration) {
	t.Helper()
	p.RegisterDelayedCallback(p.CancelWorkflow, wait)
	require.ErrorAs(t, p.run(), new(*temporal.CanceledError))
}

func refusal(kind string) []error {
	return []error{temporal.NewNonRetryableApplicationError("no", kind, nil)}
}

func failing(times int) []error { return slices.Repeat([]error{errors.New("no answer")}, times) }

func attempt(number int) (steps []string) {
	for _, step := range []string{"Record", "Start", "Reach", "Install", "Verify"} {
		steps = append(steps, fmt.Sprint(step, " ", number))
	}
	return steps
}

// atEachStep runs a test for each step of the first attempt, with the steps up to and including it.
func atEachStep(t *testing.T, test func(t *testing.T, step string, upToIt []string)) {
	for i, step := range attempt(1)[1:] {
		t.Run(step, func(t *testing.T) { test(t, step, attempt(1)[:i+2]) })
	}
}

func TestPassingErrorCostsNoMachine(t *testing.T) {
	p := newProvision(map[string][]error{"Start 1": failing(1)})
	require.NoError(t, p.run())
	assert.Equal(t, []string{"Record 1", "Start 1", "Start 1", "Reach 1", "Install 1", "Verify 1"}, p.steps)
}

func TestTimeoutReleasesAndOnlyThenIssuesTheRequestAgain(t *testing.T) {
	atEachStep(t, func(t *testing.T, step string, upToIt []string) {
		p := newProvision(map[string][]error{step: {errHangs}})
		require.NoError(t, p.run())
		assert.Equal(t, slices.Concat(upToIt, []string{"Release 1"}, attempt(2)), p.steps)
		assert.Equal(t, time.Hour, p.at["Release 1"])
		assert.Contains(t, p.causes[0], "not ready within the timeout of 1h0m0s")
	})
}

func TestOnlyARefusalOfTheRequestItselfEndsTheAttempts(t *testing.T) {
	atEachStep(t, func(t *testing.T, step string, upToIt []string) {
		p := newProvision(map[string][]error{step: refusal(activities.Refused)})
		wanted := slices.Concat(upToIt, []string{"Release 1"})
		if step == "Start 1" {
			require.ErrorContains(t, p.run(), "Start the machine: no")
		} else {
			require.NoError(t, p.run())
			wanted = append(wanted, attempt(2)...)
		}
		assert.Equal(t, wanted, p.steps)
	})
}

func TestBackoffDoublesUpToItsCapAndAttemptsEndAtTheLimit(t *testing.T) {
	p := newProvision(map[string][]error{})
	p.limits.Attempts = 6
	var wanted []string
	for number := 1; number <= 6; number++ {
		p.outcomes[fmt.Sprint("Start ", number)] = refusal(activities.OutOfRoom)
		wanted = append(append(wanted, attempt(number)[:2]...), fmt.Sprint("Release ", number))
	}
	require.ErrorContains(t, p.run(), "attempt 6 of 6 failed: Start the machine: no")
	assert.Equal(t, wanted, p.steps)
	for i, minutes := range []float64{1, 2, 4, 5, 5} {
		assert.InDelta(t, minutes, (p.at[fmt.Sprint("Record ", i+2)] - p.at[fmt.Sprint("Release ", i+1)]).Minutes(), 0, "after attempt %d", i+1)
	}
}

func TestQuotaIsGivenLonger(t *testing.T) {
	p := newProvision(map[string][]error{"Start 1": refusal(activities.QuotaUsedUp)})
	require.NoError(t, p.run())
	assert.Equal(t, 6*time.Minute, p.at["Record 2"])
}

func TestRequestThatCannotBeRecordedNeverReachesTheCloud(t *testing.T) {
	p := newProvision(map[string][]error{"Record 1": refusal(activities.Refused)})
	require.Error(t, p.run())
	assert.Equal(t, []string{"Record 1"}, p.steps)
}

func TestReleaseThatKeepsFailingHoldsBackTheNextAttempt(t *testing.T) {
	p := newProvision(map[string][]error{"Start 1": refusal(activities.OutOfRoom), "Release 1": failing(9)}) // the test environment stops at ten tries
	require.NoError(t, p.run())
	assert.Equal(t, slices.Concat(attempt(1)[:2], slices.Repeat([]string{"Release 1"}, 10), attempt(2)), p.steps)
}

func TestCancellationReleasesTheMachine(t *testing.T) {
	atEachStep(t, func(t *testing.T, step string, upToIt []string) {
		p := newProvision(map[string][]error{step: {errHangs}})
		p.cancelledAfter(t, time.Second)
		assert.Equal(t, append(upToIt, "Release 1"), p.steps)
		assert.Equal(t, []string{"cancelled"}, p.causes)
	})
	t.Run("during the release", func(t *testing.T) {
		p := newProvision(map[string][]error{"Start 1": refusal(activities.OutOfRoom), "Release 1": {errHangs}})
		p.cancelledAfter(t, time.Second)
		assert.Equal(t, []string{"Record 1", "Start 1", "Release 1", "Release 1"}, p.steps)
	})
	t.Run("during the backoff", func(t *testing.T) {
		p := newProvision(map[string][]error{"Start 1": refusal(activities.OutOfRoom)})
		p.cancelledAfter(t, 30*time.Second)
		assert.Equal(t, []string{"Record 1", "Start 1", "Release 1"}, p.steps)
	})
}

func TestCancelledProvisionLeavesAFailingReleaseToTheUndo(t *testing.T) {
	p := newProvision(map[string][]error{"Reach 1": {errHangs}, "Release 1": failing(40)})
	p.cancelledAfter(t, time.Second)
	assert.Equal(t, slices.Concat(attempt(1)[:3], slices.Repeat([]string{"Release 1"}, 5)), p.steps)
}

// installRefused runs the real steps against an EC2 that shows no instances, and answers each launch with an error. It returns the cause.
func installRefused(t *testing.T, refuse func(launch url.Values) (status int, code string)) string {
	ec2 := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("Action") != "RunInstances" {
			fmt.Fprint(w, `<Response><GetCallerIdentityResult><Account>1</Account></GetCallerIdentityResult>
				<vpcSet><item><vpcId>vpc-1</vpcId></item></vpcSet></Response>`)
			return
		}
		status, code := refuse(r.Form)
		http.Error(w, "<Response><Errors><Error><Code>"+code+"</Code></Error></Errors></Response>", status)
	}))
	defer ec2.Close()
	records, db := storetest.Open(t)
	site := activities.Site{Inventory: &outside{}, Secrets: storetest.Vault(t, db)}
	var err error
	site.Clouds, err = clouds.New(map[string]config.Cloud{"aws": {
		Driver: config.EC2Driver, EC2: &config.EC2{Region: "test", Endpoint: ec2.URL, AccessKeyID: "key-id", SecretAccessKey: "key-secret"},
		VisibilityLag: time.Millisecond,
		Templates: map[string]config.MachineTemplate{"small": {
			Image: "ami-1", Hardware: "t3.small", Zones: []string{"a", "b", "c"}, Timeout: time.Hour, Attempts: 4, Backoff: time.Minute,
		}},
	}}, clouds.Home{Installation: records.Installation()})
	require.NoError(t, err)
	machines, settings := fleet.New(db), config.Default()
	settings.Operations.CallTimeout, settings.Operations.VisibilityLag = time.Second, 0
	r := rig{t: t, store: records}
	r.steps = activities.New(activities.Records{Store: records, Policies: delivery.New(db, delivery.Settings{}), Machines: machines}, site, settings)

	o := r.install(plan.Node{
		Name: "host", Type: nodes.MachineType, Instances: 1, Machine: "host", PerMachine: 1, Properties: map[string]any{"cloud": "aws", "template": "small"},
	})
	held, err := machines.Held(t.Context())
	require.NoError(t, err)
	assert.Empty(t, held)
	return o.Cause
}

func TestEachAttemptMovesOnToTheNextZone(t *testing.T) {
	zones := make(chan string, 10)
	require.Contains(t, installRefused(t, func(launch url.Values) (int, string) {
		zones <- launch.Get("Placement.AvailabilityZone")
		return http.StatusInternalServerError, "InsufficientInstanceCapacity"
	}), "attempt 4 of 4 failed")
	require.Len(t, zones, 4)
	assert.Equal(t, []string{"a", "b", "c", "a"}, []string{<-zones, <-zones, <-zones, <-zones})
}

func TestMachineThatDiedUnseenIsAskedForAgain(t *testing.T) {
	var launched atomic.Bool
	assert.Contains(t, installRefused(t, func(launch url.Values) (int, string) {
		switch {
		case launch.Get("Placement.AvailabilityZone") != "a":
			return http.StatusBadRequest, "SecondAttempt"
		case launched.Swap(true):
			return http.StatusBadRequest, "IdempotentInstanceTerminated"
		}
		return http.StatusInternalServerError, "InternalError"
	}), "SecondAttempt")
}
