-- +goose Up
-- The pool whose worker made it. Its target may mean nothing to those who lack that pool's credentials.
ALTER TABLE resources ADD COLUMN pool TEXT NOT NULL DEFAULT '';

CREATE VIEW component_pools AS
    SELECT n.name, r.pool FROM component_names n
    JOIN resources r ON r.incarnation = n.incarnation AND r.node = n.node AND r.instance = n.instance AND r.kind = 'component';

-- JSON: the pools without a worker that it waits for.
ALTER TABLE operations ADD COLUMN waiting_for TEXT NOT NULL DEFAULT '[]';

-- Each worker renews its rows every few seconds.
CREATE TABLE pool_workers (
    pool     TEXT NOT NULL,
    identity TEXT NOT NULL,
    seen_at  BIGINT NOT NULL,
    PRIMARY KEY (pool, identity)
);

CREATE TABLE operation_sweep (
    singleton INTEGER PRIMARY KEY CHECK (singleton = 1),
    began_at  BIGINT NOT NULL
);

-- The best link to the policy engine's notifications that any process has.
CREATE TABLE policy_listener (
    singleton INTEGER PRIMARY KEY CHECK (singleton = 1),
    connected INTEGER NOT NULL,
    since     BIGINT NOT NULL,
    problem   TEXT NOT NULL,
    seen_at   BIGINT NOT NULL
);

-- The latest changes to the built-in key-value store, for the watchers in other processes.
CREATE TABLE kv_changes (
    position  BIGINT PRIMARY KEY,
    component TEXT NOT NULL -- empty for the service catalog
);
