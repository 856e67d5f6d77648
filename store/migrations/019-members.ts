export default `
CREATE TABLE rosters (
  tenant_id text PRIMARY KEY,
  digest text NOT NULL
);
CREATE INDEX tokens_by_hash ON tokens (hash);
CREATE INDEX sessions_by_hash ON sessions (hash);
`;
