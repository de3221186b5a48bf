package catalog

import (
	"context"
	"fmt"
	"time"

	"github.com/loopwright/loopwright/internal/database"
)

// ServiceFilter selects services. A nil field selects all.
type ServiceFilter struct {
	TypeID        *string
	VNFID         *string
	VNFType       *string
	VNFLocation   *string
	CreatedBefore *time.Time

	// ComponentType and Shareable must hold for one and the same component.
	ComponentType *string
	Shareable     *bool
}

// ListServices returns the page of matching services that starts at offset.
func ListServices(ctx context.Context, q database.Querier, filter ServiceFilter, offset int64) (Page[Service], error) {
	s := &selection{table: "services"}
	s.whereEqual("type_id", filter.TypeID)
	s.whereEqual("vnf_id", filter.VNFID)
	s.whereEqual("vnf_location", filter.VNFLocation)
	if filter.VNFType != nil {
		s.whereEqual("vnf_type_folded", new(fold(*filter.VNFType)))
	}
	if filter.CreatedBefore != nil {
		s.where("r.created_micros < " + s.bind(filter.CreatedBefore.UnixMicro()))
	}
	if filter.ComponentType != nil || filter.Shareable != nil {
		s.where(filter.hasComponent(s))
	}
	return page(ctx, q, s, offset, GetService)
}

func (f ServiceFilter) hasComponent(s *selection) string {
	match := `SELECT 1 FROM service_component_links l JOIN service_components c ON c.id = l.component_id
		WHERE l.service_id = r.id`
	if f.ComponentType != nil {
		match += " AND c.type = " + s.bind(*f.ComponentType)
	}
	switch {
	case f.Shareable == nil:
	case *f.Shareable:
		match += " AND c.shareable = 1"
	default:
		match += " AND c.shareable = 0"
	}
	return "EXISTS (" + match + ")"
}

// ServicesWith returns the ID and TypeID of each service that lists a component.
func ServicesWith(ctx context.Context, q database.Querier, componentID string) ([]Service, error) {
	return database.All(ctx, q, func(row database.Row) (s Service, err error) {
		err = row.Scan(&s.ID, &s.TypeID)
		return s, err
	}, `SELECT s.id, s.type_id FROM services s JOIN service_component_links l ON l.service_id = s.id WHERE l.component_id = $1`, componentID)
}

// Property is something that services can be grouped by.
type Property struct{ column string }

// The properties that services can be grouped by.
var (
	ByType        = Property{"type_id"}
	ByVNFType     = Property{"vnf_type"}
	ByVNFLocation = Property{"vnf_location"}
)

// Group counts the services that share a value.
type Group struct {
	Value string `json:"propertyValue"`
	Count int64  `json:"count"`
}

// GroupServices returns the groups of a property, largest first.
func GroupServices(ctx context.Context, q database.Querier, by Property) ([]Group, error) {
	scan := func(row database.Row) (Group, error) {
		var g Group
		err := row.Scan(&g.Value, &g.Count)
		return g, err
	}
	return database.All(ctx, q, scan, fmt.Sprintf(`SELECT %s, COUNT(*) FROM services GROUP BY 1 ORDER BY 2 DESC, 1`, by.column))
}
