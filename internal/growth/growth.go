// Package growth puts Loopwright itself on cloud machines: a controller, or a pool of workers.
//
// Either is a deployment of two nodes, a Compute node and the program on it, so it is
// provisioned, scaled, healed and undone like any other. Only its id sets it apart: see admission.IsOwn.
package growth

import (
	"encoding/json"
	"errors"
	"strconv"

	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
)

// NodeType is the type of the node that stands for this program on a machine.
const NodeType = "loopwright.nodes.Member"

const (
	machineNode = "loopwright"
	programNode = "program"

	controllerID = "controller@loopwright"
	poolPrefix   = "workers@"
)

// Role is what the program does on its machine. Exactly one field is set.
type Role struct {
	Controller *Controller `json:"controller,omitempty"`
	Worker     *Worker     `json:"worker,omitempty"`
}

// Controller runs serve.
type Controller struct {
	// Bind is the address that it listens on, if not the machine's private one.
	Bind        string `json:"bind"`
	Port        int    `json:"port"`
	BindingPort int    `json:"binding_port"`
	UIPort      int    `json:"ui_port"`
}

// Worker runs worker.
type Worker struct {
	Pools []string `json:"pools"`
}

// Name is what people call the role.
func (r Role) Name() string {
	if r.Controller != nil {
		return "controller"
	}
	return "worker"
}

// RoleOf reads a node of NodeType.
func RoleOf(node plan.Node) (role Role, err error) {
	if err := recast(node.Properties, &role); err != nil || (role.Controller == nil) == (role.Worker == nil) {
		return Role{}, errors.New("it must be either a controller or a worker")
	}
	return role, nil
}

func recast(from, to any) error {
	encoded, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, to)
}

// Machines says where some come from, and how many there are to be.
type Machines struct {
	Cloud    string `json:"cloud"`
	Template string `json:"template"`
	Count    int    `json:"count"`
}

func (m Machines) plan(role Role) (*plan.Plan, error) {
	program := plan.Node{
		Name: programNode, Type: NodeType, Instances: m.Count, Machine: machineNode, PerMachine: 1,
		DependsOn: []string{machineNode}, Relationships: []plan.Relationship{{Type: nodes.ContainedInType, Target: machineNode}},
	}
	err := recast(role, &program.Properties)
	return &plan.Plan{Nodes: []plan.Node{{
		Name: machineNode, Type: nodes.MachineType, Instances: m.Count, Machine: machineNode, PerMachine: 1,
		Properties: map[string]any{
			"cloud": m.Cloud, "template": m.Template, "scaling": map[string]any{"min": json.Number("1"), "max": json.Number(strconv.Itoa(maxWorkers))},
		},
	}, program}}, err
}
