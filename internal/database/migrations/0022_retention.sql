-- +goose Up
-- An expired operation has lost its events and warnings, and is in no list but its deployment's. Its status URL still answers.
ALTER TABLE operations ADD COLUMN expired INTEGER NOT NULL DEFAULT 0;
CREATE INDEX operations_to_expire ON operations (finished_at) WHERE expired = 0;
DROP INDEX operations_by_age;
DROP INDEX operations_by_kind;
DROP INDEX operations_by_status;
CREATE INDEX operations_by_age ON operations (created_at, position, id) WHERE expired = 0;
CREATE INDEX operations_by_kind ON operations (kind, created_at, position, id) WHERE expired = 0;
CREATE INDEX operations_by_status ON operations (status, created_at, position, id) WHERE expired = 0;

-- These keep a step's cost the same in a deployment of any size.
CREATE INDEX events_by_instance ON events (operation_id, node, instance, position);
DROP INDEX component_names_by_incarnation;
CREATE INDEX component_names_by_instance ON component_names (incarnation, node, instance);
