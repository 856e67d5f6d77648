export default `
CREATE TABLE grants (
  tenant_id text NOT NULL,
  id text NOT NULL,
  position bigint NOT NULL,
  tool text NOT NULL,
  expires_at text NOT NULL,
  uses_left integer NOT NULL,
  state text NOT NULL,
  PRIMARY KEY (tenant_id, id),
  CONSTRAINT no_use_past_the_count CHECK (uses_left >= 0)
);
CREATE INDEX grants_in_order ON grants (tenant_id, position);
CREATE INDEX grants_active ON grants (tenant_id, tool, expires_at) WHERE uses_left > 0;
`;
