-- +goose Up
-- A row stays when its policy goes, so that versions never start over.
CREATE TABLE policies (
    id       TEXT PRIMARY KEY,
    state    TEXT NOT NULL,   -- served, removed (on purpose) or absent
    revision BIGINT NOT NULL, -- the newest in policy_revisions
    highest  TEXT NOT NULL,   -- the highest version that it has had
    head     TEXT NOT NULL    -- the members of the body that filters match on
);

CREATE TABLE policy_revisions (
    id         TEXT NOT NULL,
    number     BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    origin     TEXT NOT NULL,
    version    TEXT NOT NULL,
    digest     TEXT NOT NULL,
    body       TEXT, -- NULL for a removal
    PRIMARY KEY (id, number)
);

-- What CLAMP has created, in each generation. It is served only once deployed.
CREATE TABLE legacy_policies (
    id   TEXT PRIMARY KEY,
    body TEXT NOT NULL -- without a version, which it gets when deployed
);

CREATE TABLE tosca_policies (
    id           TEXT NOT NULL,
    version      TEXT NOT NULL,
    type         TEXT NOT NULL,
    type_version TEXT NOT NULL,
    document     TEXT NOT NULL,
    PRIMARY KEY (id, version)
);

CREATE TABLE policy_types (
    name       TEXT NOT NULL,
    version    TEXT NOT NULL,
    definition TEXT NOT NULL,
    data_types TEXT NOT NULL,
    PRIMARY KEY (name, version)
);
