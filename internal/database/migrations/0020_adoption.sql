-- +goose Up
-- A question to one pool's clusters about what Cloudify installed, and its answer. It lives for the length of one request.
CREATE TABLE surveys (
    incarnation   TEXT NOT NULL, -- that which the deployment would have, and for which its inputs are sealed
    pool          TEXT NOT NULL,
    deployment_id TEXT NOT NULL,
    nodes         TEXT NOT NULL,
    sightings     TEXT NOT NULL DEFAULT '[]',
    created_at    BIGINT NOT NULL,
    PRIMARY KEY (incarnation, pool)
);
