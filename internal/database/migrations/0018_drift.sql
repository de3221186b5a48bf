-- +goose Up
-- How outside systems differed from a deployment's record when it was last checked.
CREATE TABLE drift (
    incarnation TEXT NOT NULL REFERENCES deployments (incarnation) ON DELETE CASCADE,
    node        TEXT NOT NULL, -- empty for the deployment itself
    instance    INTEGER NOT NULL,
    object      TEXT NOT NULL,
    problem     TEXT NOT NULL, -- missing, edited or unknown
    detail      TEXT NOT NULL,
    since       BIGINT NOT NULL,
    of_runtime  INTEGER NOT NULL DEFAULT 0, -- 1 if the component's runtime was asked, which another worker does
    PRIMARY KEY (incarnation, node, instance, object)
);

-- When the latest check of all deployments ended. It has one row at most.
CREATE TABLE drift_round (
    id       INTEGER PRIMARY KEY,
    ended_at BIGINT NOT NULL
);
