// One text for SQLite and PostgreSQL. JSON is kept as text, because jsonb refuses U+0000 and rewrites numbers.
export default `
CREATE TABLE tenants (
  id text PRIMARY KEY,
  org_id text NOT NULL,
  workspace_id text NOT NULL,
  deployment_id text NOT NULL,
  event_seq bigint NOT NULL,
  receipt_seq bigint NOT NULL,
  receipt_head text,
  CONSTRAINT one_tenant_per_name UNIQUE (org_id, workspace_id, deployment_id)
);

CREATE TABLE tokens (
  tenant_id text NOT NULL,
  id text NOT NULL,
  position bigint NOT NULL,
  hash text NOT NULL,
  member text NOT NULL,
  created_by text NOT NULL,
  created_at text NOT NULL,
  revoked_at text,
  PRIMARY KEY (tenant_id, id),
  CONSTRAINT one_token_per_hash UNIQUE (tenant_id, hash)
);

CREATE TABLE automations (
  tenant_id text NOT NULL,
  name text NOT NULL,
  version integer NOT NULL,
  hash text NOT NULL,
  created_by text NOT NULL,
  created_at text NOT NULL,
  definition text NOT NULL,
  PRIMARY KEY (tenant_id, name, version)
);

CREATE TABLE runs (
  tenant_id text NOT NULL,
  id text NOT NULL,
  position bigint NOT NULL,
  automation text NOT NULL,
  requested_by text NOT NULL,
  status text NOT NULL,
  open integer NOT NULL,
  revision integer NOT NULL,
  state text NOT NULL,
  input text NOT NULL,
  output text,
  PRIMARY KEY (tenant_id, id)
);
CREATE INDEX runs_in_order ON runs (tenant_id, position);
CREATE INDEX runs_by_status ON runs (tenant_id, status, position);
CREATE INDEX runs_by_automation ON runs (tenant_id, automation, position);
CREATE INDEX runs_open ON runs (tenant_id, position) WHERE open = 1;

CREATE TABLE steps (
  tenant_id text NOT NULL,
  run_id text NOT NULL,
  step_id text NOT NULL,
  item integer NOT NULL,
  in_play integer NOT NULL,
  call_id text,
  state text NOT NULL,
  outcome text,
  args text,
  result text,
  PRIMARY KEY (tenant_id, run_id, step_id, item)
);
CREATE INDEX steps_in_play ON steps (tenant_id, run_id) WHERE in_play = 1;

CREATE TABLE approvals (
  tenant_id text NOT NULL,
  id text NOT NULL,
  position bigint NOT NULL,
  source text NOT NULL,
  status text NOT NULL,
  run_id text,
  goal_id text,
  requested_by text NOT NULL,
  open integer NOT NULL,
  claimed_at text,
  state text NOT NULL,
  args text,
  PRIMARY KEY (tenant_id, id),
  CONSTRAINT only_approved_is_claimed CHECK (claimed_at IS NULL OR status = 'approved')
);
CREATE INDEX approvals_pending ON approvals (tenant_id, position) WHERE status = 'pending';
CREATE INDEX approvals_pending_by_run ON approvals (tenant_id, run_id, position) WHERE status = 'pending';
CREATE INDEX approvals_pending_by_goal ON approvals (tenant_id, goal_id, position) WHERE status = 'pending' AND goal_id IS NOT NULL;
CREATE INDEX approvals_open ON approvals (tenant_id, position) WHERE open = 1;

CREATE TABLE events (
  tenant_id text NOT NULL,
  seq bigint NOT NULL,
  type text NOT NULL,
  at text NOT NULL,
  run_id text,
  goal_id text,
  body text NOT NULL,
  PRIMARY KEY (tenant_id, seq)
);
CREATE INDEX events_by_goal ON events (tenant_id, goal_id, seq) WHERE goal_id IS NOT NULL;
CREATE INDEX events_by_run ON events (tenant_id, run_id, seq);
CREATE INDEX events_by_type ON events (tenant_id, type, seq);

CREATE TABLE receipts (
  tenant_id text NOT NULL,
  seq bigint NOT NULL,
  run_id text,
  approval_id text,
  body text NOT NULL,
  PRIMARY KEY (tenant_id, seq),
  CONSTRAINT one_outcome_per_approval UNIQUE (tenant_id, approval_id)
);
CREATE INDEX receipts_by_run ON receipts (tenant_id, run_id, seq);

CREATE TABLE signing_keys (
  tenant_id text NOT NULL,
  key_id text NOT NULL,
  public_key text NOT NULL,
  PRIMARY KEY (tenant_id, key_id)
);

CREATE TABLE outbox (
  tenant_id text NOT NULL,
  id text NOT NULL,
  due_at bigint NOT NULL,
  message text NOT NULL,
  PRIMARY KEY (tenant_id, id)
);

CREATE TABLE idempotency_keys (
  tenant_id text NOT NULL,
  key text NOT NULL,
  fingerprint text NOT NULL,
  resource_id text NOT NULL,
  created_at text NOT NULL,
  PRIMARY KEY (tenant_id, key)
);
`;
