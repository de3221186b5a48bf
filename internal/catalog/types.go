package catalog

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/loopwright/loopwright/internal/database"
)

// The values of service_type_members.list.
const (
	listVNFTypes         = "vnf_type"
	listServiceIDs       = "service_id"
	listServiceLocations = "service_location"
)

// PutType adds a type, or replaces and reactivates the one of the same identity.
// It returns an InUseError if running services use that one.
func PutType(ctx context.Context, q database.Querier, spec TypeSpec) (Type, error) {
	id, err := idToWrite(ctx, q, spec)
	if err != nil {
		return Type{}, err
	}
	if spec.VNFTypes == nil {
		spec.VNFTypes = []string{}
	}
	lists, err := json.Marshal(spec.Scope)
	if err != nil {
		return Type{}, err
	}
	now := time.Now()
	_, err = q.ExecContext(ctx, `
		INSERT INTO service_types (id, name, name_bytes, version, asdc_service_id, asdc_resource_id,
			owner, application, component, created_micros, lists, blueprint)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
		ON CONFLICT (id) DO UPDATE SET owner = excluded.owner, application = excluded.application,
			component = excluded.component, created_micros = excluded.created_micros, deactivated = NULL,
			lists = excluded.lists, blueprint = excluded.blueprint`,
		id, spec.Name, spellBytes(spec.Name), spec.Version, spec.ASDCServiceID, spec.ASDCResourceID,
		spec.Owner, spec.Application, spec.Component, now.UnixMicro(), string(lists), spec.Blueprint)
	if err != nil {
		return Type{}, err
	}
	return Type{ID: id, TypeSpec: spec, Created: now.UnixMilli()}, indexScope(ctx, q, id, spec.Scope)
}

func idToWrite(ctx context.Context, q database.Querier, spec TypeSpec) (string, error) {
	var existing InUseError
	err := q.QueryRowContext(ctx, `
		SELECT t.id, (SELECT COUNT(*) FROM services WHERE type_id = t.id) FROM service_types t
		WHERE name = $1 AND version = $2
			AND asdc_service_id IS NOT DISTINCT FROM $3 AND asdc_resource_id IS NOT DISTINCT FROM $4`,
		spec.Name, spec.Version, spec.ASDCServiceID, spec.ASDCResourceID).Scan(&existing.TypeID, &existing.Services)
	if errors.Is(err, sql.ErrNoRows) {
		return uuid.NewString(), nil
	}
	if existing.Services > 0 {
		return "", &existing
	}
	return existing.TypeID, err
}

func indexScope(ctx context.Context, q database.Querier, id string, scope Scope) error {
	if _, err := q.ExecContext(ctx, `DELETE FROM service_type_members WHERE type_id = $1`, id); err != nil {
		return err
	}
	for list, values := range map[string][]string{
		listVNFTypes:         scope.VNFTypes,
		listServiceIDs:       scope.ServiceIDs,
		listServiceLocations: scope.ServiceLocations,
	} {
		for _, value := range values {
			if list == listVNFTypes {
				value = fold(value)
			}
			_, err := q.ExecContext(ctx, `
				INSERT INTO service_type_members (type_id, list, value) VALUES ($1, $2, $3)
				ON CONFLICT DO NOTHING`, id, list, value)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// GetType returns a type, even a deactivated one, or ErrNotFound.
func GetType(ctx context.Context, q database.Querier, id string) (Type, error) {
	t := Type{ID: id}
	var lists []byte
	err := q.QueryRowContext(ctx, `
		SELECT name, version, asdc_service_id, asdc_resource_id, owner, application, component,
			created_micros / 1000, deactivated, lists, blueprint
		FROM service_types WHERE id = $1`, id).Scan(
		&t.Name, &t.Version, &t.ASDCServiceID, &t.ASDCResourceID, &t.Owner, &t.Application, &t.Component,
		&t.Created, &t.Deactivated, &lists, &t.Blueprint)
	if err != nil {
		return Type{}, orNotFound(err)
	}
	err = json.Unmarshal(lists, &t.Scope)
	return t, err
}

// DeactivateType bars new services of a type and leaves running ones alone.
// It returns ErrNotFound, or ErrDeactivated if that was done before.
func DeactivateType(ctx context.Context, q database.Querier, id string) error {
	if err := requireActive(ctx, q, id); err != nil {
		return err
	}
	_, err := q.ExecContext(ctx, `UPDATE service_types SET deactivated = $1 WHERE id = $2`, time.Now().UnixMilli(), id)
	return err
}

func requireActive(ctx context.Context, q database.Querier, typeID string) error {
	deactivated, err := database.Column[*int64](q.QueryRowContext(ctx, `SELECT deactivated FROM service_types WHERE id = $1`, typeID))
	if deactivated != nil {
		return ErrDeactivated
	}
	return orNotFound(err)
}
