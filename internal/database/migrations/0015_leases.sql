-- +goose Up
-- What only one party at a time may do with this store. A holder shows that it lives by counting up.
CREATE TABLE leases (
    name     TEXT PRIMARY KEY,
    holder   TEXT NOT NULL,
    renewals BIGINT NOT NULL
);
