-- +goose Up
CREATE TABLE installation (
    singleton INTEGER PRIMARY KEY CHECK (singleton = 1),
    id        TEXT NOT NULL
);

-- An id can be installed many times over. Each time is a new incarnation.
CREATE TABLE deployments (
    id              TEXT PRIMARY KEY,
    incarnation     TEXT NOT NULL UNIQUE,
    service_type_id TEXT NOT NULL,
    state           TEXT NOT NULL,
    created_at      BIGINT NOT NULL
);
CREATE INDEX deployments_by_type ON deployments (service_type_id, id);

-- What a deployment was planned from. Inventory may change or drop the type later.
CREATE TABLE sources (
    incarnation TEXT PRIMARY KEY REFERENCES deployments (incarnation) ON DELETE CASCADE,
    blueprint   TEXT NOT NULL,
    inputs      TEXT NOT NULL,
    outputs     TEXT NOT NULL
);

-- The plan, a row for each node, so that a step reads only the node it works on.
CREATE TABLE nodes (
    incarnation TEXT NOT NULL REFERENCES deployments (incarnation) ON DELETE CASCADE,
    name        TEXT NOT NULL,
    position    INTEGER NOT NULL,
    machine     TEXT NOT NULL, -- the Compute node that it is, or is on
    definition  TEXT NOT NULL,
    PRIMARY KEY (incarnation, name)
);
CREATE INDEX nodes_that_are_machines ON nodes (incarnation) WHERE machine = name;

CREATE TABLE attributes (
    incarnation TEXT NOT NULL REFERENCES deployments (incarnation) ON DELETE CASCADE,
    node        TEXT NOT NULL,
    instance    INTEGER NOT NULL,
    name        TEXT NOT NULL,
    value       TEXT NOT NULL,
    PRIMARY KEY (incarnation, node, instance, name)
);

CREATE TABLE component_names (
    name        TEXT PRIMARY KEY,
    incarnation TEXT NOT NULL REFERENCES deployments (incarnation) ON DELETE CASCADE,
    node        TEXT NOT NULL,
    instance    INTEGER NOT NULL
);
CREATE INDEX component_names_by_incarnation ON component_names (incarnation);

-- The undo log. It does not cascade, so a deployment cannot be forgotten while it owns anything.
CREATE TABLE resources (
    incarnation     TEXT NOT NULL REFERENCES deployments (incarnation),
    position        INTEGER NOT NULL,
    node            TEXT NOT NULL,
    instance        INTEGER NOT NULL,
    kind            TEXT NOT NULL,
    name            TEXT NOT NULL,
    target          TEXT NOT NULL,
    handle          TEXT NOT NULL,
    confirmed       INTEGER NOT NULL,
    in_flight_until BIGINT NOT NULL,
    recorded_at     BIGINT NOT NULL,
    PRIMARY KEY (incarnation, position),
    UNIQUE (incarnation, node, instance, kind, name)
);
CREATE INDEX resources_by_kind ON resources (kind, name);

-- Operations outlive their deployment, since status URLs answer for good.
CREATE TABLE operations (
    id             TEXT PRIMARY KEY,
    deployment_id  TEXT NOT NULL,
    position       INTEGER NOT NULL,
    incarnation    TEXT NOT NULL,
    kind           TEXT NOT NULL,
    scope          TEXT NOT NULL, -- JSON: null for the whole deployment
    status         TEXT NOT NULL,
    cause          TEXT NOT NULL,
    warnings       TEXT NOT NULL,
    later_warnings TEXT NOT NULL DEFAULT '[]',
    request_id     TEXT NOT NULL,
    request_digest TEXT NOT NULL,
    created_at     BIGINT NOT NULL,
    finished_at    BIGINT,
    UNIQUE (deployment_id, position)
);
CREATE INDEX operations_unfinished ON operations (created_at) WHERE status = 'processing';

CREATE TABLE events (
    operation_id TEXT NOT NULL REFERENCES operations (id) ON DELETE CASCADE,
    position     INTEGER NOT NULL,
    happened_at  BIGINT NOT NULL,
    level        TEXT NOT NULL,
    node         TEXT NOT NULL,
    message      TEXT NOT NULL,
    PRIMARY KEY (operation_id, position)
);
