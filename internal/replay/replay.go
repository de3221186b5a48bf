// Package replay checks that this build can go on with workflows that another has run.
package replay

import (
	"errors"
	"fmt"
	"log/slog"

	enumspb "go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/workflows"
)

// Result is what became of one history.
type Result struct {
	// WorkflowID and Type are empty if the history could not be read.
	WorkflowID, Type string
	// Source is the file, or the run's id.
	Source string
	// Foreign is set for another program's workflow, which is skipped.
	Foreign bool
	Err     error
}

// Checker replays histories.
type Checker struct {
	replayer worker.WorkflowReplayer
	known    typeNames
}

type typeNames map[string]bool

func (n typeNames) RegisterWorkflowWithOptions(_ any, options workflow.RegisterOptions) {
	n[options.Name] = true
}

// NewChecker knows this build's workflows.
func NewChecker() (*Checker, error) {
	// The detector takes a busy machine for a deadlock.
	replayer, err := worker.NewWorkflowReplayerWithOptions(worker.WorkflowReplayerOptions{DisableDeadlockDetection: true})
	if err != nil {
		return nil, err
	}
	c := &Checker{replayer: replayer, known: typeNames{}}
	workflows.Register(c.replayer)
	workflows.Register(c.known)
	return c, nil
}

// foreign is false for an unknown type on our task queue: that is one which this build has dropped.
func (c *Checker) foreign(workflowType, taskQueue string) bool {
	return !c.known[workflowType] && taskQueue != activities.WorkflowPool
}

func (c *Checker) check(source string, history *historypb.History) Result {
	events := history.GetEvents()
	if len(events) == 0 || events[0].GetWorkflowExecutionStartedEventAttributes() == nil {
		return Result{Source: source, Err: errors.New(`not a workflow history: "events" must begin with the workflow's start`)}
	}
	start := events[0].GetWorkflowExecutionStartedEventAttributes()
	result := Result{WorkflowID: start.GetWorkflowId(), Type: start.GetWorkflowType().GetName(), Source: source}
	switch {
	case c.foreign(result.Type, start.GetTaskQueue().GetName()):
		result.Foreign = true
	case !c.known[result.Type]:
		result.Err = fmt.Errorf("this build has no workflow of type %q", result.Type)
	default:
		result.Err = c.replay(result.WorkflowID, events)
	}
	return result
}

func (c *Checker) replay(workflowID string, events []*historypb.HistoryEvent) (err error) {
	for i, event := range events {
		if event.GetEventId() != int64(i+1) {
			return fmt.Errorf("event %d is missing or out of order: export the whole history, oldest event first", i+1)
		}
	}
	// What came after the last decision has met no build yet, and the SDK would take our answer to it for a difference.
	for len(events) > 0 && !isDecision(events[len(events)-1]) {
		events = events[:len(events)-1]
	}
	if len(events) == 0 {
		return nil
	}
	defer func() {
		if cause := recover(); cause != nil { // the SDK trusts events to be whole
			err = fmt.Errorf("the history is damaged: %v", cause)
		}
	}()
	return c.replayer.ReplayWorkflowHistoryWithOptions(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), &historypb.History{Events: events},
		worker.ReplayWorkflowHistoryOptions{OriginalExecution: workflow.Execution{ID: workflowID}})
}

// isDecision reports whether an event is a workflow task's completion, or one of its commands.
func isDecision(event *historypb.HistoryEvent) bool {
	message := event.ProtoReflect()
	field := message.WhichOneof(message.Descriptor().Oneofs().ByName("attributes"))
	if field == nil {
		return false
	}
	command, ok := message.Get(field).Message().Interface().(interface{ GetWorkflowTaskCompletedEventId() int64 })
	return ok && command.GetWorkflowTaskCompletedEventId() > 0 || event.GetEventType() == enumspb.EVENT_TYPE_WORKFLOW_TASK_COMPLETED
}
