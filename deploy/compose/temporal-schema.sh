#!/bin/sh
# Creates or upgrades Temporal's tables. It runs at every start, and leaves a current schema alone.
set -eu

# migrate DATABASE SCHEMA
migrate() {
  temporal-sql-tool --database "$1" setup-schema --version 0.0
  temporal-sql-tool --database "$1" update-schema --schema-name "postgresql/v12/$2"
}

migrate temporal temporal
migrate temporal_visibility visibility
