-- Runs once, on an empty volume. Tollgate and Temporal each get a role that reaches only its own databases.
\getenv tollgate_password TOLLGATE_DB_PASSWORD
\getenv temporal_password TEMPORAL_DB_PASSWORD
CREATE ROLE tollgate LOGIN PASSWORD :'tollgate_password';
CREATE ROLE temporal LOGIN PASSWORD :'temporal_password';
CREATE DATABASE tollgate OWNER tollgate;
CREATE DATABASE temporal OWNER temporal;
CREATE DATABASE temporal_visibility OWNER temporal;
REVOKE CONNECT ON DATABASE tollgate, temporal, temporal_visibility FROM PUBLIC;

\connect tollgate
CREATE EXTENSION vector;
