export default `
CREATE TABLE imports (
  tenant_id text NOT NULL,
  digest text NOT NULL,
  position bigint NOT NULL,
  state text NOT NULL,
  PRIMARY KEY (tenant_id, digest)
);
CREATE INDEX imports_in_order ON imports (tenant_id, position);

CREATE TABLE imported_records (
  tenant_id text NOT NULL,
  kind text NOT NULL,
  id text NOT NULL,
  position bigint NOT NULL,
  hash text NOT NULL,
  import_digest text NOT NULL,
  run_id text,
  body text NOT NULL,
  PRIMARY KEY (tenant_id, kind, id)
);
CREATE INDEX imported_in_order ON imported_records (tenant_id, position);
CREATE INDEX imported_by_run ON imported_records (tenant_id, run_id, position) WHERE run_id IS NOT NULL;

CREATE TABLE storage_marks (
  tenant_id text NOT NULL,
  name text NOT NULL,
  value text NOT NULL,
  PRIMARY KEY (tenant_id, name)
);

CREATE INDEX events_by_time ON events (tenant_id, at, seq);
CREATE INDEX approvals_by_run ON approvals (tenant_id, run_id) WHERE run_id IS NOT NULL;
CREATE INDEX approvals_by_goal ON approvals (tenant_id, goal_id) WHERE goal_id IS NOT NULL;
`;
