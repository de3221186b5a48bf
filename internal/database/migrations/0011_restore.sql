-- +goose Up
-- The row is there from a restore until an admin confirms it.
CREATE TABLE restore_hold (
    singleton INTEGER PRIMARY KEY CHECK (singleton = 1),
    since     BIGINT NOT NULL,
    reason    TEXT NOT NULL
);
