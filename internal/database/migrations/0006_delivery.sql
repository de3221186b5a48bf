-- +goose Up
-- Every transaction on these tables first advances the clock, which orders them.
CREATE TABLE policy_state (
    singleton          INTEGER PRIMARY KEY CHECK (singleton = 1),
    clock              BIGINT NOT NULL,
    catch_up_began     BIGINT NOT NULL,
    catch_up_succeeded BIGINT NOT NULL,
    catching_up        INTEGER NOT NULL
);
INSERT INTO policy_state VALUES (1, 0, 0, 0, 0);

CREATE TABLE policy_bodies (
    digest       TEXT PRIMARY KEY,
    policy_id    TEXT NOT NULL,
    version      TEXT NOT NULL,
    unused_since BIGINT NOT NULL DEFAULT 0,
    outline      TEXT NOT NULL, -- what filters look at
    body         TEXT NOT NULL
);

-- What the engine is taken to have. internal/delivery/mirror.go explains the columns.
CREATE TABLE policy_mirror (
    policy_id       TEXT PRIMARY KEY,
    digest          TEXT NOT NULL,
    settled         BIGINT NOT NULL,
    doubt           TEXT NOT NULL,
    doubted_since   BIGINT NOT NULL,
    heard           BIGINT NOT NULL,
    heard_at        BIGINT NOT NULL,
    watch_until     BIGINT NOT NULL,
    awaited         TEXT NOT NULL,
    awaited_until   BIGINT NOT NULL,
    promised_until  BIGINT NOT NULL,
    former          TEXT NOT NULL,
    removal_at      BIGINT NOT NULL,
    removal_version TEXT NOT NULL,
    reloaded        INTEGER NOT NULL,
    looked_at       BIGINT NOT NULL,
    problem         TEXT NOT NULL
);

CREATE TABLE policy_filters (
    id         TEXT PRIMARY KEY,
    definition TEXT NOT NULL,
    added      BIGINT NOT NULL,
    problem    TEXT NOT NULL DEFAULT '', -- why the engine could not be searched
    tie        TEXT NOT NULL DEFAULT ''  -- why a unique filter cannot choose
);

-- A unique filter chooses one of its matches, and any other filter all of them.
CREATE TABLE policy_matches (
    filter_id TEXT NOT NULL REFERENCES policy_filters (id) ON DELETE CASCADE,
    policy_id TEXT NOT NULL,
    chosen    INTEGER NOT NULL,
    PRIMARY KEY (filter_id, policy_id)
);
CREATE INDEX policy_matches_by_policy ON policy_matches (policy_id);

-- The components that follow policies.
CREATE TABLE followers (
    name           TEXT PRIMARY KEY REFERENCES component_names (name) ON DELETE CASCADE,
    owner          TEXT NOT NULL,
    joined         BIGINT NOT NULL,
    stamp          BIGINT NOT NULL, -- the time in the last event that may have been written
    problem        TEXT NOT NULL DEFAULT '',
    script         TEXT NOT NULL,
    script_problem TEXT NOT NULL DEFAULT '',
    told           TEXT NOT NULL    -- digests by policy id, as of the script's last run
);

CREATE TABLE named_policies (
    name      TEXT NOT NULL REFERENCES followers (name) ON DELETE CASCADE,
    policy_id TEXT NOT NULL,
    PRIMARY KEY (name, policy_id)
);
CREATE INDEX named_policies_by_policy ON named_policies (policy_id);

CREATE TABLE used_filters (
    name      TEXT NOT NULL REFERENCES followers (name) ON DELETE CASCADE,
    filter_id TEXT NOT NULL REFERENCES policy_filters (id),
    PRIMARY KEY (name, filter_id)
);
CREATE INDEX used_filters_by_filter ON used_filters (filter_id);

CREATE VIEW wanted_policies AS
    SELECT name, policy_id FROM named_policies
    UNION ALL
    SELECT name, policy_id FROM used_filters JOIN policy_matches USING (filter_id) WHERE chosen = 1;

-- What is in the key-value store.
CREATE TABLE held_policies (
    name      TEXT NOT NULL REFERENCES followers (name) ON DELETE CASCADE,
    policy_id TEXT NOT NULL,
    digest    TEXT NOT NULL REFERENCES policy_bodies (digest),
    PRIMARY KEY (name, policy_id)
);
CREATE INDEX held_policies_by_policy ON held_policies (policy_id);
CREATE INDEX held_policies_by_digest ON held_policies (digest);

-- How the script last ended in each replica.
CREATE TABLE script_runs (
    name     TEXT NOT NULL REFERENCES followers (name) ON DELETE CASCADE,
    replica  TEXT NOT NULL,
    told     TEXT NOT NULL, -- as in followers, but as of the last run that succeeded here
    attempts INTEGER NOT NULL,
    problem  TEXT NOT NULL,
    ran_at   BIGINT NOT NULL,
    PRIMARY KEY (name, replica)
);

-- What remains to be done. A subject is queued once, however often it changes.
CREATE TABLE policy_work (
    kind      TEXT NOT NULL,
    subject   TEXT NOT NULL,
    due_at    BIGINT NOT NULL,            -- 0 goes ahead of all that is merely due
    queued_at BIGINT NOT NULL,
    batch     BIGINT NOT NULL DEFAULT 0,  -- 0 unless it is being worked on
    again     INTEGER NOT NULL DEFAULT 0, -- queued anew while being worked on
    attempts  INTEGER NOT NULL DEFAULT 0,
    unsure    INTEGER NOT NULL DEFAULT 0, -- an earlier attempt may yet take effect
    catch_up  INTEGER NOT NULL DEFAULT 0, -- the catch-up waits for it
    PRIMARY KEY (kind, subject)
);
CREATE INDEX policy_work_in_order ON policy_work (batch, kind, due_at);
CREATE INDEX policy_work_of_catch_up ON policy_work (catch_up) WHERE catch_up = 1;
