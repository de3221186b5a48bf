-- +goose Up
CREATE TABLE policies (
    id      TEXT PRIMARY KEY,
    version BIGINT NOT NULL,
    config  TEXT -- NULL once deleted: the row stays, so that versions never start over
);
