// Package catalog is the data of the built-in Inventory: service types, running
// services and their components.
//
// Its functions run inside the caller's transaction, so that a check and the
// write that depends on it can be one step. Times are milliseconds since the
// epoch, and JSON names are those of the Inventory API.
package catalog

import (
	"errors"
	"fmt"
)

const (
	// MaxTypeBytes bounds a type as JSON. The largest CSAR fits, in base64 with line breaks.
	MaxTypeBytes = 24 << 20
	// MaxTextBytes bounds a name, an id or any other short text.
	MaxTextBytes = 512
)

var (
	// ErrNotFound means that there is no such type or service.
	ErrNotFound = errors.New("no such record")
	// ErrDeactivated means that the type has been deactivated.
	ErrDeactivated = errors.New("the service type is deactivated")
)

// InUseError refuses to replace a type that running services use.
type InUseError struct {
	TypeID   string
	Services int64
}

func (e *InUseError) Error() string {
	return fmt.Sprintf("DCAE services of type %s are still running: %d", e.TypeID, e.Services)
}

// TypeSpec is what a client says of a service type. Its name, version and two
// ASDC ids identify it.
type TypeSpec struct {
	Name           string  `json:"typeName"`
	Version        int64   `json:"typeVersion"`
	ASDCServiceID  *string `json:"asdcServiceId"`
	ASDCResourceID *string `json:"asdcResourceId"`
	Owner          string  `json:"owner"`
	Application    *string `json:"application"`
	Component      *string `json:"component"`
	Blueprint      string  `json:"blueprintTemplate"`
	Scope
}

// Scope says what a type applies to. No ServiceIDs or ServiceLocations means any.
type Scope struct {
	VNFTypes         []string `json:"vnfTypes"`
	ServiceIDs       []string `json:"serviceIds"`
	ServiceLocations []string `json:"serviceLocations"`
}

// Type is a stored service type.
type Type struct {
	ID string `json:"typeId"`
	TypeSpec
	Created     int64  `json:"created"`
	Deactivated *int64 `json:"deactivated"`
}

// ServiceSpec is what a client says of a running service.
type ServiceSpec struct {
	TypeID        string          `json:"typeId"`
	VNFID         string          `json:"vnfId"`
	VNFType       string          `json:"vnfType"`
	VNFLocation   string          `json:"vnfLocation"`
	DeploymentRef *string         `json:"deploymentRef"`
	Components    []ComponentSpec `json:"components"`
}

// Service is a stored service, with its components sorted by id.
type Service struct {
	ID            string      `json:"serviceId"`
	TypeID        string      `json:"-"` // the API shows it only as a link
	VNFID         string      `json:"vnfId"`
	VNFType       string      `json:"vnfType"`
	VNFLocation   string      `json:"vnfLocation"`
	DeploymentRef *string     `json:"deploymentRef"`
	Created       int64       `json:"created"`
	Modified      int64       `json:"modified"`
	Components    []Component `json:"components"`
}

// Spec is what a client would say to store the service as it is.
func (s Service) Spec() ServiceSpec {
	spec := ServiceSpec{TypeID: s.TypeID, VNFID: s.VNFID, VNFType: s.VNFType, VNFLocation: s.VNFLocation, DeploymentRef: s.DeploymentRef}
	for _, c := range s.Components {
		spec.Components = append(spec.Components, c.ComponentSpec)
	}
	return spec
}

// ComponentSpec is what a client says of a component. All services that list
// an id share one component.
type ComponentSpec struct {
	ID        string `json:"componentId"`
	Type      string `json:"componentType"`
	Source    string `json:"componentSource"`
	Shareable int64  `json:"shareable"`
}

// Component is a stored component.
type Component struct {
	ComponentSpec
	Created  int64 `json:"created"`
	Modified int64 `json:"modified"`
}
