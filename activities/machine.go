package activities

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.temporal.io/sdk/temporal"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/store"
)

// ProvisionMachine is the workflow that gets one machine. Like a step, it takes an operation id and a Subject.
const ProvisionMachine = "provision-machine"

// The activities of that workflow. All but RecordMachine are steps whose Subject names the Machine.
const (
	// RecordMachine is a short step in the store. It also takes the number of the attempt, and returns a MachineAttempt.
	RecordMachine  = "RecordMachine"
	StartMachine   = "StartMachine"
	ReachMachine   = "ReachMachine"
	InstallMachine = "InstallMachine"
	VerifyMachine  = "VerifyMachine"
	ReleaseMachine = "ReleaseMachine"
)

// The types of a step's error that end its attempts.
const (
	Refused       = "Permanent"
	OutOfRoom     = "NoCapacity"
	QuotaUsedUp   = "Quota"
	repeatRefused = "RepeatRefused"
)

const machineKind = "machine"

// MachineAttempt is a request that has been written down, with the limits that its template sets.
type MachineAttempt struct {
	ID       string        `json:"id"`
	Timeout  time.Duration `json:"timeout"`
	Attempts int           `json:"attempts"`
	Backoff  time.Duration `json:"backoff"`
	Pools    CloudPools    `json:"pools,omitzero"`
}

func machineDomain() domain {
	return domain{
		nodeTypes: map[string]func(*draft){nodes.MachineType: draftMachine},
		steps: map[string]stepFunc{
			StartMachine: (*step).startMachine, ReachMachine: (*step).reachMachine, InstallMachine: (*step).installMachine,
			VerifyMachine: (*step).verifyMachine, ReleaseMachine: (*step).releaseAttempt,
		},
		resources: map[string]resourceKind{machineKind: {"ReturnMachine", MachinePool, "Release machine %s", (*step).returnMachine}},
	}
}

// label is how people are told which instance is meant.
func label(instance store.Instance) string {
	return fmt.Sprintf("%s #%d", instance.Node, instance.Number)
}

func draftMachine(d *draft) {
	if d.node.Machine != d.node.Name {
		return
	}
	wanted := read(d, nodes.DecodeMachine)
	if _, err := d.site.Clouds.Template(wanted.Cloud, wanted.Template); err != nil && wanted.Cloud != "" && wanted.Template != "" {
		d.Problemf("%v", err)
	}
	for _, rule := range wanted.Scaling.Rules {
		if _, sampled := rule.Probe(false); sampled && rule.Window < 3*d.site.SampleInterval {
			d.Warningf("its rule on %s will not fire: a window of %s holds fewer than three samples at the machines.watch_interval of %s",
				rule.Metric, rule.Window, d.site.SampleInterval)
		}
	}
	step := newStep(ProvisionMachine, WorkflowPool, d.instance, "Provision machine %s", label(d.instance))
	step.IsWorkflow = true
	d.byPhase[creating] = append(d.byPhase[creating], step)
}

func (a *Activities) recordMachine(ctx context.Context, operationID string, subject Subject, number int) (MachineAttempt, error) {
	s, err := a.beginStep(ctx, operationID, subject)
	if err != nil {
		return MachineAttempt{}, err
	}
	attempt, err := s.record(ctx, number)
	if fault.IsPermanent(err) {
		return attempt, temporal.NewNonRetryableApplicationError(s.line(err.Error()), Refused, nil)
	}
	return attempt, err
}

func (s *step) record(ctx context.Context, number int) (MachineAttempt, error) {
	wanted, _, err := decodeNode(ctx, s, nodes.DecodeMachine)
	if err != nil {
		return MachineAttempt{}, err
	}
	template, err := s.site.Clouds.Template(wanted.Cloud, wanted.Template)
	if err != nil {
		return MachineAttempt{}, err
	}
	// The undo log has one entry for the place, whatever machines come and go there.
	if err := s.note(ctx, creation{kind: machineKind, name: label(s.instance), target: "cloud " + wanted.Cloud}); err != nil {
		return MachineAttempt{}, err
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s/%s/%d", s.pass(), s.owner().ID, number))
	id := hex.EncodeToString(sum[:16])
	err = s.fleet.Record(ctx, fleet.Machine{
		Ref: cloud.Ref{ID: id}, OperationID: s.operation.ID, Attempt: number, Cloud: wanted.Cloud, Template: wanted.Template,
		Place: fleet.Place{DeploymentID: s.operation.DeploymentID, Incarnation: s.operation.Incarnation, Instance: s.instance},
	})
	if err == nil {
		s.report(ctx, store.Info, fmt.Sprintf("%s: attempt %d of %d asks cloud %s for a %s, as %s",
			label(s.instance), number, template.Attempts, wanted.Cloud, wanted.Template, id))
	}
	return MachineAttempt{ID: id, Timeout: template.Timeout, Attempts: template.Attempts, Backoff: template.Backoff, Pools: s.poolsOf(wanted.Cloud)}, err
}

// machineName is what a cloud's console shows.
func machineName(prefix, node string) string {
	const maxBytes = 30
	words := strings.FieldsFunc(strings.ToLower(prefix+"-"+node), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	name := strings.Join(words, "-")
	return strings.TrimRight(name[:min(len(name), maxBytes)], "-")
}

// failureType says whether an error ends a step's attempts, and if so as what.
func failureType(err error) (name string, final bool) {
	switch {
	case errors.Is(err, cloud.ErrQuota):
		return QuotaUsedUp, true
	case errors.Is(err, cloud.ErrNoCapacity):
		return OutOfRoom, true
	case errors.Is(err, errRepeatRefused):
		return repeatRefused, true
	}
	return Refused, fault.IsPermanent(err)
}
