-- +goose Up
-- Lists run newest first. created_micros is finer than the milliseconds that
-- clients see, so that rows written in quick succession keep their order.
CREATE TABLE service_types (
    id                TEXT PRIMARY KEY,
    name              TEXT NOT NULL,
    name_bytes        TEXT NOT NULL, -- the name spelt in hex, for wildcard searches
    version           BIGINT NOT NULL,
    asdc_service_id   TEXT,
    asdc_resource_id  TEXT,
    owner             TEXT NOT NULL,
    application       TEXT,
    component         TEXT,
    created_micros    BIGINT NOT NULL,
    deactivated       BIGINT,
    lists             TEXT NOT NULL, -- JSON, as given; service_type_members indexes it
    blueprint         TEXT NOT NULL
);
-- A plain unique index would let rows with a NULL id repeat.
CREATE UNIQUE INDEX service_types_key ON service_types
    (name, version, (COALESCE('=' || asdc_service_id, '')), (COALESCE('=' || asdc_resource_id, '')));
CREATE INDEX service_types_by_age ON service_types (created_micros, id);

CREATE TABLE service_type_members (
    type_id TEXT NOT NULL REFERENCES service_types (id),
    list    TEXT NOT NULL,
    value   TEXT NOT NULL,
    PRIMARY KEY (type_id, list, value)
);

CREATE TABLE services (
    id              TEXT PRIMARY KEY,
    type_id         TEXT NOT NULL REFERENCES service_types (id),
    vnf_id          TEXT NOT NULL,
    vnf_type        TEXT NOT NULL,
    vnf_type_folded TEXT NOT NULL,
    vnf_location    TEXT NOT NULL,
    deployment_ref  TEXT,
    created_micros  BIGINT NOT NULL,
    modified        BIGINT NOT NULL
);
CREATE INDEX services_by_age ON services (created_micros, id);
CREATE INDEX services_by_type ON services (type_id, created_micros, id);
CREATE INDEX services_by_vnf_id ON services (vnf_id, created_micros, id);
CREATE INDEX services_by_vnf_type ON services (vnf_type_folded, created_micros, id);
CREATE INDEX services_by_vnf_location ON services (vnf_location, created_micros, id);

-- A service that a client deletes and puts again keeps its first creation time.
CREATE TABLE retired_services (
    id             TEXT PRIMARY KEY,
    created_micros BIGINT NOT NULL
);

CREATE TABLE service_components (
    id        TEXT PRIMARY KEY,
    type      TEXT NOT NULL,
    source    TEXT NOT NULL,
    shareable BIGINT NOT NULL,
    created   BIGINT NOT NULL,
    modified  BIGINT NOT NULL
);

CREATE TABLE service_component_links (
    service_id   TEXT NOT NULL REFERENCES services (id) ON DELETE CASCADE,
    component_id TEXT NOT NULL REFERENCES service_components (id),
    PRIMARY KEY (service_id, component_id)
);
CREATE INDEX service_component_links_by_component ON service_component_links (component_id, service_id);
