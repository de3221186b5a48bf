package catalog

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/loopwright/loopwright/internal/database"
)

// PutService adds or replaces a service. It returns ErrNotFound or
// ErrDeactivated if that is the state of the service's type.
func PutService(ctx context.Context, q database.Querier, id string, spec ServiceSpec) (Service, error) {
	if err := requireActive(ctx, q, spec.TypeID); err != nil {
		return Service{}, err
	}
	now := time.Now()
	created := now.UnixMicro()
	err := q.QueryRowContext(ctx, `DELETE FROM retired_services WHERE id = $1 RETURNING created_micros`, id).Scan(&created)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return Service{}, err
	}
	_, err = q.ExecContext(ctx, `
		INSERT INTO services (id, type_id, vnf_id, vnf_type, vnf_type_folded, vnf_location, deployment_ref, created_micros, modified)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT (id) DO UPDATE SET type_id = excluded.type_id, vnf_id = excluded.vnf_id, vnf_type = excluded.vnf_type,
			vnf_type_folded = excluded.vnf_type_folded, vnf_location = excluded.vnf_location,
			deployment_ref = excluded.deployment_ref, modified = excluded.modified`,
		id, spec.TypeID, spec.VNFID, spec.VNFType, fold(spec.VNFType), spec.VNFLocation, spec.DeploymentRef, created, now.UnixMilli())
	if err != nil {
		return Service{}, err
	}
	if err := linkComponents(ctx, q, id, spec.Components, now); err != nil {
		return Service{}, err
	}
	return GetService(ctx, q, id)
}

func linkComponents(ctx context.Context, q database.Querier, serviceID string, components []ComponentSpec, now time.Time) error {
	if _, err := q.ExecContext(ctx, `DELETE FROM service_component_links WHERE service_id = $1`, serviceID); err != nil {
		return err
	}
	for _, c := range components {
		_, err := q.ExecContext(ctx, `
			INSERT INTO service_components (id, type, source, shareable, created, modified) VALUES ($1, $2, $3, $4, $5, $5)
			ON CONFLICT (id) DO UPDATE SET type = excluded.type, source = excluded.source,
				shareable = excluded.shareable, modified = excluded.modified`,
			c.ID, c.Type, c.Source, c.Shareable, now.UnixMilli())
		if err != nil {
			return err
		}
		_, err = q.ExecContext(ctx, `
			INSERT INTO service_component_links (service_id, component_id) VALUES ($1, $2)
			ON CONFLICT DO NOTHING`, serviceID, c.ID)
		if err != nil {
			return err
		}
	}
	return nil
}

// GetService returns a service or ErrNotFound.
func GetService(ctx context.Context, q database.Querier, id string) (Service, error) {
	s := Service{ID: id}
	err := q.QueryRowContext(ctx, `
		SELECT type_id, vnf_id, vnf_type, vnf_location, deployment_ref, created_micros / 1000, modified
		FROM services WHERE id = $1`, id).Scan(
		&s.TypeID, &s.VNFID, &s.VNFType, &s.VNFLocation, &s.DeploymentRef, &s.Created, &s.Modified)
	if err != nil {
		return Service{}, orNotFound(err)
	}
	s.Components, err = database.All(ctx, q, scanComponent, `
		SELECT c.id, c.type, c.source, c.shareable, c.created, c.modified
		FROM service_component_links l JOIN service_components c ON c.id = l.component_id
		WHERE l.service_id = $1 ORDER BY l.component_id`, id)
	return s, err
}

func scanComponent(row database.Row) (Component, error) {
	var c Component
	err := row.Scan(&c.ID, &c.Type, &c.Source, &c.Shareable, &c.Created, &c.Modified)
	return c, err
}

// RetireService is EraseService, except that a later service of the same id
// inherits the creation time.
func RetireService(ctx context.Context, q database.Querier, id string) error {
	_, err := q.ExecContext(ctx, `
		INSERT INTO retired_services (id, created_micros) SELECT id, created_micros FROM services WHERE id = $1`, id)
	if err != nil {
		return err
	}
	return EraseService(ctx, q, id)
}

// EraseService removes a service, but not its components, or returns ErrNotFound.
func EraseService(ctx context.Context, q database.Querier, id string) error {
	erased, err := database.Changed(ctx, q, `DELETE FROM services WHERE id = $1`, id)
	if err == nil && erased == 0 {
		return ErrNotFound
	}
	return err
}
