-- +goose Up
-- incarnation is NULL for a provider that something else runs.
CREATE TABLE providers (
    id          TEXT PRIMARY KEY,
    incarnation TEXT REFERENCES deployments (incarnation),
    node        TEXT NOT NULL,
    identity    TEXT NOT NULL, -- JSON: types, model and location
    attributes  TEXT NOT NULL  -- JSON, with secrets sealed for the incarnation
);
CREATE INDEX providers_by_incarnation ON providers (incarnation);

-- used and consumers sum up allotments, in the transactions that change those.
CREATE TABLE offers (
    provider_id TEXT NOT NULL REFERENCES providers (id) ON DELETE CASCADE,
    name        TEXT NOT NULL,
    definition  TEXT NOT NULL,
    capacity    BIGINT,
    used        BIGINT NOT NULL,
    consumers   BIGINT NOT NULL,
    PRIMARY KEY (provider_id, name),
    CHECK (used >= 0 AND (capacity IS NULL OR used <= capacity))
);

-- It does not cascade, so neither side can be forgotten while a share is held.
CREATE TABLE allotments (
    incarnation TEXT NOT NULL REFERENCES deployments (incarnation),
    node        TEXT NOT NULL,
    instance    INTEGER NOT NULL,
    need        TEXT NOT NULL,
    provider_id TEXT NOT NULL,
    offer       TEXT NOT NULL,
    amount      BIGINT NOT NULL,
    created_at  BIGINT NOT NULL,
    PRIMARY KEY (incarnation, node, instance, need),
    FOREIGN KEY (provider_id, offer) REFERENCES offers (provider_id, name)
);
CREATE INDEX allotments_by_offer ON allotments (provider_id, offer);

CREATE TABLE homing_decisions (
    operation_id TEXT NOT NULL REFERENCES operations (id) ON DELETE CASCADE,
    node         TEXT NOT NULL,
    instance     INTEGER NOT NULL,
    need         TEXT NOT NULL,
    decision     TEXT NOT NULL,
    PRIMARY KEY (operation_id, node, instance, need)
);
