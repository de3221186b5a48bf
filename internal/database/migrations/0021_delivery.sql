-- +goose Up
-- The clock at which an update last changed what the component follows.
ALTER TABLE followers ADD COLUMN revised BIGINT NOT NULL DEFAULT 0;
