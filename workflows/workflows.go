// Package workflows holds the order of things: one short workflow for each
// operation, and those that deliver policies and look after machines.
// The code is deterministic and does no I/O.
//
// Workflows that a released version started must still run. Guard any change
// to the commands that they issue with workflow.GetVersion; tests/replay checks.
package workflows

import (
	"context"
	"crypto/sha256"
	"fmt"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/loopwright/loopwright/activities"
)

// DeploymentAttribute is the keyword search attribute that holds the deployment id.
const DeploymentAttribute = "DeploymentId"

// Register makes every workflow known to a worker or a replayer. One that runs
// an operation is named after its kind.
func Register(registry interface {
	RegisterWorkflowWithOptions(definition any, options workflow.RegisterOptions)
}) {
	register := func(definition any, names ...string) {
		for _, name := range names {
			registry.RegisterWorkflowWithOptions(definition, workflow.RegisterOptions{Name: name})
		}
	}
	register(install, "install", "scale-out", "replace")
	register(uninstall, "uninstall", "scale-in", "retire")
	register(cleanup, "cleanup", "abandon")
	register(change, "update", "rollback", "heal")
	register(updatePolicies, PolicyUpdate)
	register(catchUp, PolicyCatchUp)
	register(provisionMachine, activities.ProvisionMachine)
	register(watchMachines, MachineWatch)
	register(sweepMachines, MachineSweep)
	registerDrift(register)
	registerAudit(register)
	registerAdoption(register)
}

// ID returns the id of an operation's workflow.
func ID(o activities.Operation) string {
	return o.DeploymentID + ":" + o.Kind + ":" + o.ID
}

// ChildID returns the id of the workflow that an operation starts for one instance of a node.
func ChildID(o activities.Operation, node string, instance int) string {
	// An id has at most 1,000 bytes, and a node's name no such limit.
	const maxNodeBytes = 200
	if len(node) > maxNodeBytes {
		node = fmt.Sprintf("%x", sha256.Sum256([]byte(node)))
	}
	return fmt.Sprintf("%s:%s:%d", ID(o), node, instance)
}

// Start starts an operation's workflow, unless it is running already. Starting
// that of a finished operation does no harm: it finds nothing to do.
func Start(ctx context.Context, temporalClient client.Client, o activities.Operation) error {
	_, err := temporalClient.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID:                       ID(o),
		TaskQueue:                activities.WorkflowPool,
		WorkflowIDConflictPolicy: enumspb.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		TypedSearchAttributes:    searchAttributes(o),
		StaticSummary:            fmt.Sprintf("%s `%s`", o.Kind, o.DeploymentID),
		// A process that works for the pool gets the first task with the reply.
		EnableEagerStart: true,
	}, o.Kind, o)
	return err
}

// Cancel interrupts an operation's workflow. It may be repeated.
func Cancel(ctx context.Context, temporalClient client.Client, o activities.Operation) error {
	return temporalClient.CancelWorkflow(ctx, ID(o), "")
}

func searchAttributes(o activities.Operation) temporal.SearchAttributes {
	return temporal.NewSearchAttributes(temporal.NewSearchAttributeKeyKeyword(DeploymentAttribute).ValueSet(o.DeploymentID))
}
