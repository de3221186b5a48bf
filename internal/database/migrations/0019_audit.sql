-- +goose Up
-- A row is written before its workflow starts.
CREATE TABLE audits (
    id           TEXT PRIMARY KEY,
    position     BIGINT NOT NULL UNIQUE,
    status       TEXT NOT NULL,
    cause        TEXT NOT NULL DEFAULT '',
    request      TEXT NOT NULL, -- JSON: what may be removed
    requested_by TEXT NOT NULL,
    created_at   BIGINT NOT NULL,
    finished_at  BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE audited_systems (
    audit_id TEXT NOT NULL REFERENCES audits (id) ON DELETE CASCADE,
    name     TEXT NOT NULL,
    target   TEXT NOT NULL DEFAULT '', -- as the undo log names it, once a worker has reached it
    status   TEXT NOT NULL,
    detail   TEXT NOT NULL,
    objects  INTEGER NOT NULL DEFAULT 0,
    omitted  INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (audit_id, name)
);

CREATE TABLE audit_findings (
    audit_id      TEXT NOT NULL REFERENCES audits (id) ON DELETE CASCADE,
    key           TEXT NOT NULL,
    system_name   TEXT NOT NULL,
    problem       TEXT NOT NULL,
    object        TEXT NOT NULL,
    deployment_id TEXT NOT NULL,
    detail        TEXT NOT NULL,
    removed       INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (audit_id, key)
);
