package catalog

import (
	"context"
	"fmt"
	"strings"

	"github.com/loopwright/loopwright/internal/database"
)

// TypeFilter selects types. A nil field selects all.
type TypeFilter struct {
	// Name may hold "*", which stands for any run of characters.
	Name *string
	// ASDCServiceID and ASDCResourceID take "NONE", in any case, for a type without that id.
	ASDCServiceID  *string
	ASDCResourceID *string

	Owner           *string
	Application     *string
	Component       *string
	VNFType         *string
	ServiceID       *string
	ServiceLocation *string

	// OnlyLatest keeps the highest version of each name, active or not, among
	// the types that have the ASDC ids asked for.
	OnlyLatest bool
	OnlyActive bool
}

// ListTypes returns the page of matching types that starts at offset.
func ListTypes(ctx context.Context, q database.Querier, filter TypeFilter, offset int64) (Page[Type], error) {
	s := &selection{table: "service_types"}
	if filter.Name != nil && strings.Contains(*filter.Name, "*") {
		s.where("r.name_bytes LIKE " + s.bind(strings.ReplaceAll(spellBytes(*filter.Name), spellBytes("*"), "%")))
	} else {
		s.whereEqual("name", filter.Name)
	}
	s.where(filter.origin(s, "r"))
	s.whereEqual("owner", filter.Owner)
	s.whereEqual("application", filter.Application)
	s.whereEqual("component", filter.Component)
	if filter.VNFType != nil {
		s.where(hasMember(s, listVNFTypes, fold(*filter.VNFType)))
	}
	if filter.ServiceID != nil {
		s.where(hasMember(s, listServiceIDs, *filter.ServiceID) + " OR " + isEmpty(listServiceIDs))
	}
	if filter.ServiceLocation != nil {
		s.where(hasMember(s, listServiceLocations, *filter.ServiceLocation) + " OR " + isEmpty(listServiceLocations))
	}
	if filter.OnlyActive {
		s.where("r.deactivated IS NULL")
	}
	if filter.OnlyLatest {
		s.where(`NOT EXISTS (SELECT 1 FROM service_types newer
			WHERE newer.name = r.name AND newer.version > r.version AND ` + filter.origin(s, "newer") + ")")
	}
	return page(ctx, q, s, offset, GetType)
}

// ActiveTypeIDs lists the active types of exactly that name, or of all names if it is empty, newest first.
func ActiveTypeIDs(ctx context.Context, q database.Querier, name string) ([]string, error) {
	s := &selection{table: "service_types"}
	s.where("r.deactivated IS NULL")
	if name != "" {
		s.whereEqual("name", &name)
	}
	return database.All(ctx, q, database.Column[string], "SELECT r.id "+s.from()+" ORDER BY r.created_micros DESC, r.id DESC", s.args...)
}

// origin is the condition that row has the ASDC ids asked for.
func (f TypeFilter) origin(s *selection, row string) string {
	return hasID(s, row+".asdc_service_id", f.ASDCServiceID) + " AND " + hasID(s, row+".asdc_resource_id", f.ASDCResourceID)
}

func hasID(s *selection, column string, id *string) string {
	switch {
	case id == nil:
		return "TRUE"
	case strings.EqualFold(*id, "NONE"):
		return column + " IS NULL"
	default:
		return column + " = " + s.bind(*id)
	}
}

const membersOf = "SELECT 1 FROM service_type_members m WHERE m.type_id = r.id AND m.list = '%s'"

func hasMember(s *selection, list, value string) string {
	return fmt.Sprintf("EXISTS ("+membersOf+" AND m.value = %s)", list, s.bind(value))
}

func isEmpty(list string) string {
	return fmt.Sprintf("NOT EXISTS ("+membersOf+")", list)
}

// spellBytes turns "Ab" into ".41.62". LIKE ignores case in SQLite and heeds it
// in PostgreSQL; on text spelt so it is exact in both, and "%" and "_" mean nothing.
func spellBytes(s string) string {
	spelt := make([]byte, 0, 3*len(s))
	for _, b := range []byte(s) {
		spelt = fmt.Appendf(spelt, ".%02x", b)
	}
	return string(spelt)
}
