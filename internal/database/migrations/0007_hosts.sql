-- +goose Up
-- The hosts of every byon cloud, from their first use on.
CREATE TABLE hosts (
    address       TEXT PRIMARY KEY,           -- host:port, normalised
    phase         TEXT NOT NULL CHECK (phase IN ('free', 'probing', 'used', 'dirty')),
    holder        TEXT UNIQUE,                -- a machine's ID
    installation  TEXT NOT NULL,              -- these three are the latest holder's
    cloud         TEXT NOT NULL,
    template      TEXT NOT NULL,
    cleaner       TEXT NOT NULL DEFAULT '',   -- the one call that may clean the host
    cleaner_until BIGINT NOT NULL DEFAULT 0,
    turn          BIGINT NOT NULL DEFAULT 0,  -- the lowest has waited longest
    failures      INTEGER NOT NULL DEFAULT 0, -- probes in a row
    retry_at      BIGINT NOT NULL DEFAULT 0,
    problem       TEXT NOT NULL DEFAULT '',
    CHECK ((phase = 'free') = (holder IS NULL))
);
