package entry

import (
	"reflect"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/drift"
	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/internal/catalog"
	"github.com/loopwright/loopwright/internal/fault"
)

// A row's mark is the id of one of its components. There is one for each owner,
// not each deployment, because Inventory never deletes a component.
const (
	markPrefix    = "/components/loopwright-"
	adoptedSuffix = "-adopted"
	// handlerComponent is the one that the deployment handler gives every service.
	handlerComponent = "/components/dummy"
)

// Marks returns the mark of the rows that an owner wrote, and that of those it adopted.
func Marks(owner string) (written, adopted string) {
	return markPrefix + owner, markPrefix + owner + adoptedSuffix
}

func component(id string) catalog.ComponentSpec {
	return catalog.ComponentSpec{ID: id, Type: "dummy_component", Source: "DCAEController"}
}

// Row is what Inventory has under the id of a registration.
type Row struct {
	inventory.Registration
	// Found is nil if the id is free.
	Found *catalog.ServiceSpec
}

// Change returns what to write in the place of a row, or nil to leave it.
type Change func(Row) (*catalog.ServiceSpec, error)

func (r Row) has(wanted func(id string) bool) bool {
	return r.Found != nil && slices.ContainsFunc(r.Found.Components, func(c catalog.ComponentSpec) bool { return wanted(c.ID) })
}

func (r Row) isMark(id string) bool {
	written, adopted := Marks(r.Owner)
	return id == written || id == adopted
}

// Owned reports whether there is a service that the owner may change or remove.
func (r Row) Owned() bool { return r.has(r.isMark) }

// Foreign reports whether there is a service that is someone else's.
func (r Row) Foreign() bool { return r.Found != nil && !r.Owned() }

// wanted is the row as it should be. Inventory demands the VNF fields and a
// component, which a deployment lacks; the values are the deployment handler's.
func (r Row) wanted() catalog.ServiceSpec {
	written, adopted := Marks(r.Owner)
	if r.has(func(id string) bool { return id == adopted }) {
		kept := *r.Found
		kept.TypeID = r.TypeID
		return kept
	}
	return catalog.ServiceSpec{
		TypeID: r.TypeID, DeploymentRef: &r.ServiceID, VNFID: "dummyVnfId", VNFType: "dummyVnfType", VNFLocation: "dummyLocation",
		Components: []catalog.ComponentSpec{component(written)},
	}
}

// edits names the members of an owned row that are not as they should be.
func (r Row) edits() (members []string) {
	found, wanted := r.Found, r.wanted()
	for member, same := range map[string]bool{
		"typeId":        found.TypeID == wanted.TypeID,
		"vnfId":         found.VNFID == wanted.VNFID,
		"vnfType":       found.VNFType == wanted.VNFType,
		"vnfLocation":   found.VNFLocation == wanted.VNFLocation,
		"deploymentRef": reflect.DeepEqual(found.DeploymentRef, wanted.DeploymentRef),
		"components":    len(found.Components) == len(wanted.Components),
	} {
		if !same {
			members = append(members, member)
		}
	}
	slices.Sort(members)
	return members
}

// Findings is the result of Inventory.Inspect.
func (r Row) Findings() []drift.Finding {
	finding := drift.Finding{Object: "Inventory service " + r.ServiceID, Problem: drift.Edited}
	switch {
	case r.Found == nil:
		finding.Problem, finding.Detail = drift.Missing, "it is not in Inventory"
	case r.Foreign():
		finding.Detail = "someone else has registered it anew; remove that service before a heal"
	case len(r.edits()) > 0:
		finding.Detail = "it differs in " + strings.Join(r.edits(), ", ")
	default:
		return nil
	}
	return []drift.Finding{finding}
}

// Register is the Change of Inventory.Register.
func Register(r Row) (*catalog.ServiceSpec, error) {
	switch {
	case r.Foreign():
		return nil, fault.Permanentf("someone else has registered service %q in Inventory; remove that service or choose another deployment id", r.ServiceID)
	case r.Owned() && len(r.edits()) == 0:
		return nil, nil
	}
	return new(r.wanted()), nil
}

// Adopt is the Change of Inventory.Adopt.
func Adopt(r Row) (*catalog.ServiceSpec, error) {
	if !r.Foreign() {
		return Register(r)
	}
	if r.has(func(id string) bool { return strings.HasPrefix(id, markPrefix) }) {
		return nil, fault.Permanentf("service %q in Inventory belongs to another Loopwright; uninstall or disown it there first", r.ServiceID)
	}
	_, adopted := Marks(r.Owner)
	row := *r.Found
	row.TypeID, row.Components = r.TypeID, append(slices.Clone(row.Components), component(adopted))
	return &row, nil
}

// Disown is the Change of Inventory.Disown.
func Disown(r Row) (*catalog.ServiceSpec, error) {
	if !r.Owned() {
		return nil, nil
	}
	row := *r.Found
	row.Components = slices.DeleteFunc(slices.Clone(row.Components), func(c catalog.ComponentSpec) bool { return r.isMark(c.ID) })
	if len(row.Components) == 0 {
		row.Components = []catalog.ComponentSpec{component(handlerComponent)}
	}
	return &row, nil
}
