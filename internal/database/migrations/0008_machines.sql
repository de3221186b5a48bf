-- +goose Up
-- A row for each attempt to get a machine, written before the cloud hears of it.
-- It outlives its deployment, so that a machine which appears very late is known for what it is.
CREATE TABLE machines (
    id              TEXT PRIMARY KEY,
    operation_id    TEXT NOT NULL REFERENCES operations (id),
    deployment_id   TEXT NOT NULL,
    incarnation     TEXT NOT NULL,
    node            TEXT NOT NULL,
    instance        INTEGER NOT NULL,
    attempt         INTEGER NOT NULL,
    cloud           TEXT NOT NULL,
    template        TEXT NOT NULL,
    state           TEXT NOT NULL,
    target          TEXT NOT NULL DEFAULT '',
    request         TEXT NOT NULL DEFAULT '',
    cloud_id        TEXT NOT NULL DEFAULT '',
    private_address TEXT NOT NULL DEFAULT '',
    public_address  TEXT NOT NULL DEFAULT '',
    own_login       INTEGER NOT NULL DEFAULT 0,
    in_flight_until BIGINT NOT NULL DEFAULT 0,
    visible_by      BIGINT NOT NULL DEFAULT 0,
    cause           TEXT NOT NULL DEFAULT '',
    problem         TEXT NOT NULL DEFAULT '',
    answered_at     BIGINT NOT NULL DEFAULT 0,
    silent_since    BIGINT NOT NULL DEFAULT 0,
    missing_since   BIGINT NOT NULL DEFAULT 0,
    created_at      BIGINT NOT NULL,
    released_at     BIGINT NOT NULL DEFAULT 0
);
-- A request cannot be issued again until its last machine is released.
CREATE UNIQUE INDEX machines_held ON machines (incarnation, node, instance) WHERE state <> 'released';
CREATE INDEX machines_by_state ON machines (state, cloud);

CREATE TABLE host_keys (
    host_id  TEXT PRIMARY KEY,
    host_key TEXT NOT NULL
);

CREATE TABLE cloud_sweeps (
    cloud        TEXT PRIMARY KEY,
    succeeded_at BIGINT NOT NULL,
    problem      TEXT NOT NULL
);

-- What carries this installation's label, and is held by no record.
CREATE TABLE strays (
    cloud      TEXT NOT NULL,
    id         TEXT NOT NULL,
    first_seen BIGINT NOT NULL,
    problem    TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (cloud, id)
);

CREATE TABLE samples (
    incarnation TEXT NOT NULL REFERENCES deployments (incarnation) ON DELETE CASCADE,
    node        TEXT NOT NULL,
    instance    INTEGER NOT NULL,
    metric      TEXT NOT NULL,
    taken_at    BIGINT NOT NULL,
    value       DOUBLE PRECISION NOT NULL
);
CREATE INDEX samples_by_node ON samples (incarnation, node, taken_at);
