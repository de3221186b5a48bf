-- +goose Up
CREATE TABLE kv_entries (
    -- The key up to its first colon, so that a component's keys are found without a prefix scan.
    component TEXT NOT NULL,
    key       TEXT NOT NULL,
    value     TEXT NOT NULL,
    flags     BIGINT NOT NULL,
    version   BIGINT NOT NULL,
    PRIMARY KEY (component, key)
);

CREATE TABLE kv_services (
    owner    TEXT NOT NULL,
    instance INTEGER NOT NULL,
    name     TEXT NOT NULL,
    address  TEXT NOT NULL,
    tags     TEXT NOT NULL,
    PRIMARY KEY (owner, instance)
);
CREATE INDEX kv_services_by_name ON kv_services (name);
