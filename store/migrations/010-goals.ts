export default `
CREATE TABLE goals (
  tenant_id text NOT NULL,
  id text NOT NULL,
  position bigint NOT NULL,
  orchestration text NOT NULL,
  created_by text NOT NULL,
  status text NOT NULL,
  open integer NOT NULL,
  state text NOT NULL,
  input text NOT NULL,
  PRIMARY KEY (tenant_id, id)
);
CREATE INDEX goals_in_order ON goals (tenant_id, position);
CREATE INDEX goals_by_status ON goals (tenant_id, status, position);
CREATE INDEX goals_by_orchestration ON goals (tenant_id, orchestration, position);
CREATE INDEX goals_open ON goals (tenant_id, position) WHERE open = 1;

CREATE TABLE handoffs (
  tenant_id text NOT NULL,
  id text NOT NULL,
  goal_id text NOT NULL,
  serial integer NOT NULL,
  state text NOT NULL,
  artifact text,
  PRIMARY KEY (tenant_id, id),
  CONSTRAINT one_handoff_per_turn UNIQUE (tenant_id, goal_id, serial)
);

CREATE TABLE goal_snapshots (
  tenant_id text NOT NULL,
  goal_id text NOT NULL,
  seq bigint NOT NULL,
  projection text NOT NULL,
  PRIMARY KEY (tenant_id, goal_id, seq)
);

ALTER TABLE runs ADD COLUMN goal_id text;
ALTER TABLE runs ADD COLUMN farewell text;
CREATE INDEX runs_by_goal ON runs (tenant_id, goal_id, position) WHERE goal_id IS NOT NULL;
`;
