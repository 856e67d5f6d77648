export default `
CREATE TABLE sessions (
  tenant_id text NOT NULL,
  id text NOT NULL,
  position bigint NOT NULL,
  hash text NOT NULL,
  member text NOT NULL,
  created_by text NOT NULL,
  created_with text NOT NULL,
  created_at text NOT NULL,
  started_at text,
  expires_at text NOT NULL,
  ended_at text,
  PRIMARY KEY (tenant_id, id),
  CONSTRAINT one_session_per_secret UNIQUE (tenant_id, hash)
);
CREATE INDEX sessions_by_expiry ON sessions (tenant_id, expires_at);
`;
