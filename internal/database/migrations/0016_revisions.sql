-- +goose Up
ALTER TABLE deployments ADD COLUMN revision INTEGER NOT NULL DEFAULT 1;
-- JSON: what a change that could be neither finished nor undone still has to do, by node.
ALTER TABLE deployments ADD COLUMN unsettled TEXT NOT NULL DEFAULT '{}';

-- What a deployment was planned from, each time. Inventory may change or drop the type later.
CREATE TABLE revisions (
    incarnation     TEXT NOT NULL REFERENCES deployments (incarnation) ON DELETE CASCADE,
    number          INTEGER NOT NULL,
    status          TEXT NOT NULL,
    summary         TEXT NOT NULL,
    operation_id    TEXT NOT NULL,
    requested_by    TEXT NOT NULL,
    created_at      BIGINT NOT NULL,
    service_type_id TEXT NOT NULL,
    blueprint       TEXT NOT NULL,
    inputs          TEXT NOT NULL,
    overrides       TEXT NOT NULL,
    outputs         TEXT NOT NULL,
    PRIMARY KEY (incarnation, number)
);
INSERT INTO revisions
    SELECT incarnation, 1, 'current', 'install', '', '', created_at, service_type_id, blueprint, inputs, 'null', outputs
    FROM sources JOIN deployments USING (incarnation);
DROP TABLE sources;

ALTER TABLE operations ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
ALTER TABLE operations ADD COLUMN stage TEXT NOT NULL DEFAULT '';
ALTER TABLE operations ADD COLUMN cancelled INTEGER NOT NULL DEFAULT 0;

-- What an update, a rollback or a heal does to each node, for as long as it runs.
CREATE TABLE transitions (
    operation_id TEXT PRIMARY KEY REFERENCES operations (id) ON DELETE CASCADE,
    definition   TEXT NOT NULL
);

-- What an abandon took out of the undo log.
CREATE TABLE abandoned (
    operation_id TEXT NOT NULL REFERENCES operations (id) ON DELETE CASCADE,
    position     INTEGER NOT NULL,
    node         TEXT NOT NULL,
    kind         TEXT NOT NULL,
    name         TEXT NOT NULL,
    target       TEXT NOT NULL,
    handle       TEXT NOT NULL,
    PRIMARY KEY (operation_id, position)
);
