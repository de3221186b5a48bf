package nodes

// MachineType is the type of nodes that can name a cloud and a template.
const MachineType = "cloudify.nodes.Compute"
