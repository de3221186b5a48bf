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
