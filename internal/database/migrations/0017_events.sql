-- +goose Up
ALTER TABLE events ADD COLUMN type TEXT NOT NULL DEFAULT 'note';
ALTER TABLE events ADD COLUMN undo INTEGER NOT NULL DEFAULT 0;
ALTER TABLE events ADD COLUMN stage TEXT NOT NULL DEFAULT '';
ALTER TABLE events ADD COLUMN instance INTEGER NOT NULL DEFAULT 0;
-- On a done event: how many of the node's instances have steps to take.
ALTER TABLE events ADD COLUMN peers INTEGER NOT NULL DEFAULT 0;

CREATE INDEX deployments_by_state ON deployments (state, id);
CREATE INDEX deployments_degraded ON deployments (state, id) WHERE unsettled <> '{}';

CREATE INDEX operations_by_age ON operations (created_at, position, id);
CREATE INDEX operations_by_kind ON operations (kind, created_at, position, id);
CREATE INDEX operations_by_status ON operations (status, created_at, position, id);
