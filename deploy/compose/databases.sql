-- psql runs this once, on an empty volume. Neither role can enter the other's databases.
\getenv loopwright_password LOOPWRIGHT_DATABASE_PASSWORD
\getenv temporal_password TEMPORAL_DATABASE_PASSWORD

CREATE ROLE loopwright LOGIN PASSWORD :'loopwright_password';
CREATE DATABASE loopwright OWNER loopwright;

CREATE ROLE temporal LOGIN PASSWORD :'temporal_password';
CREATE DATABASE temporal OWNER temporal;
CREATE DATABASE temporal_visibility OWNER temporal;

REVOKE ALL ON DATABASE loopwright, temporal, temporal_visibility FROM PUBLIC;
