-- +goose Up
ALTER TABLE operations ADD COLUMN requested_by TEXT NOT NULL DEFAULT '';
