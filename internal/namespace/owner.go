package namespace

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/lease"
)

// ownerMark is a paused schedule whose note is the installation's id. Unlike the
// namespace's own data, it can be made only once, and by a client that is no administrator.
const ownerMark = "loopwright-installation"

var errUnmarked = errors.New("the namespace's owner is not listed yet")

// owner lists the mark, since describing it would wait for a worker of Temporal's own.
func (l *Link) owner(ctx context.Context) (string, error) {
	request := &workflowservice.ListSchedulesRequest{Namespace: l.name}
	for {
		page, err := l.direct.WorkflowService().ListSchedules(ctx, request)
		if err != nil {
			return "", explain(err, "list the schedules of "+l.name, l.writeRemedy())
		}
		for _, schedule := range page.GetSchedules() {
			if note := schedule.GetInfo().GetNotes(); schedule.GetScheduleId() == ownerMark && note != "" {
				return note, nil
			}
		}
		if request.NextPageToken = page.GetNextPageToken(); len(request.NextPageToken) == 0 {
			return "", errUnmarked
		}
	}
}

func (l *Link) requireOwner(ctx context.Context) error {
	owner, err := l.owner(ctx)
	if err != nil || owner == l.tenant.Installation {
		return err
	}
	if l.tenant.Embedded != "" { // the mark is that of a store which this data directory had before
		return l.direct.ScheduleClient().GetHandle(ctx, ownerMark).Delete(ctx)
	}
	return fault.Permanent(fmt.Errorf("the Temporal namespace %[1]s belongs to installation %[2]s, and this store is that of %[3]s; they would take each other's tasks. "+
		"Set another temporal.namespace, or give this process the same database. If that installation is gone, run: "+
		"temporal schedule delete --namespace %[1]s --schedule-id %[4]s", l.name, owner, l.tenant.Installation, ownerMark))
}

func (l *Link) checkOwner(ctx context.Context) error {
	if err := l.requireOwner(ctx); !errors.Is(err, errUnmarked) {
		return err
	}
	return nil
}

func (l *Link) markOwner(ctx context.Context) error {
	_, err := l.direct.ScheduleClient().Create(ctx, client.ScheduleOptions{
		ID: ownerMark, Paused: true, Note: l.tenant.Installation,
		Action: &client.ScheduleWorkflowAction{ID: ownerMark, Workflow: ownerMark, TaskQueue: ownerMark},
	})
	if errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
		return l.requireOwner(ctx)
	}
	return explain(err, "create a schedule in "+l.name, l.writeRemedy())
}

// takeStore keeps two Temporal servers from each running a workflow for one operation.
func (l *Link) takeStore(ctx context.Context) error {
	db := l.tenant.SharedStore
	if db == nil {
		return nil
	}
	l.leases = nil
	if l.tenant.Embedded != "" { // a copy of its data directory has the same namespace id
		l.leases = append(l.leases, lease.Lease{DB: db, Name: "embedded", Holder: "the embedded Temporal server of " + l.tenant.Embedded})
	}
	l.leases = append(l.leases, lease.Lease{DB: db, Name: "namespace", Holder: fmt.Sprintf("the Temporal namespace %s that has the id %s", l.name, l.id)})
	for _, wanted := range l.leases {
		if err := wanted.Take(ctx); err != nil {
			return l.refusal(err)
		}
	}
	return nil
}

func (l *Link) refusal(err error) error {
	if !is[*lease.HeldError](err) {
		return err
	}
	return fault.Permanent(fmt.Errorf("%w, and the one at %s would run its operations a second time. "+
		"Give every process the same temporal.address and temporal.namespace, or stop the others first", err, l.address))
}
