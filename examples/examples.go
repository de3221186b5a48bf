// Package examples holds the files of the examples, so that the demo
// runs from any folder.
package examples

import _ "embed"

var (
	//go:embed tca.yaml
	blueprint string
	//go:embed tca-policy.json
	policy string
	//go:embed tca-policy-strict.json
	strictPolicy string
	//go:embed measurement.json
	measurement string
	//go:embed machines/site.yaml
	machineSite string
	//go:embed machines/blueprint.yaml
	machineBlueprint string
	//go:embed vcpe/site.yaml
	vcpeSite string
	//go:embed vcpe/vcpe-types.yaml
	vcpeTypes string
	//go:embed vcpe/multiplexer.yaml
	multiplexer string
	//go:embed vcpe/customer.yaml
	customer string
)

// Blueprint returns tca.yaml, which installs the sample TCA with its policy.
func Blueprint() []byte { return []byte(blueprint) }

// Policy returns tca-policy.json, a body for PUT /api/v1/policies/{id}. Its
// threshold is lower than the blueprint's fall-back.
func Policy() []byte { return []byte(policy) }

// StrictPolicy returns tca-policy-strict.json, which is Policy with a lower threshold and a higher severity.
func StrictPolicy() []byte { return []byte(strictPolicy) }

// Measurement returns measurement.json, a VES event that crosses the policy's
// threshold but not the fall-back.
func Measurement() []byte { return []byte(measurement) }

// MachineSite returns machines/site.yaml, a configuration with a local cloud on which every first attempt times out.
func MachineSite() []byte { return []byte(machineSite) }

// MachineBlueprint returns machines/blueprint.yaml, which installs a node on a machine of that cloud.
func MachineBlueprint() []byte { return []byte(machineBlueprint) }

// VCPESite returns vcpe/site.yaml, a configuration that allows calls to the sample multiplexer's controller.
func VCPESite() []byte { return []byte(vcpeSite) }

// VCPETypes returns vcpe/vcpe-types.yaml, which Multiplexer and Customer import under that name.
func VCPETypes() []byte { return []byte(vcpeTypes) }

// Multiplexer returns vcpe/multiplexer.yaml, a service that provides tunnels.
func Multiplexer() []byte { return []byte(multiplexer) }

// Customer returns vcpe/customer.yaml, a service that takes a tunnel from the nearest multiplexer.
func Customer() []byte { return []byte(customer) }
