export default `
CREATE TABLE waits (
  tenant_id text NOT NULL,
  id text NOT NULL,
  position bigint NOT NULL,
  kind text NOT NULL,
  status text NOT NULL,
  run_id text,
  goal_id text,
  requested_by text NOT NULL,
  webhook text,
  key text,
  state text NOT NULL,
  result text,
  PRIMARY KEY (tenant_id, id),
  CONSTRAINT only_ended_has_result CHECK ((result IS NULL) = (status = 'waiting'))
);
CREATE INDEX waits_in_order ON waits (tenant_id, position);
CREATE INDEX waits_open ON waits (tenant_id, position) WHERE status = 'waiting';
CREATE INDEX waits_by_run ON waits (tenant_id, run_id, position) WHERE run_id IS NOT NULL;
CREATE INDEX waits_by_goal ON waits (tenant_id, goal_id, position) WHERE goal_id IS NOT NULL;
CREATE INDEX waits_by_key ON waits (tenant_id, key, position) WHERE key IS NOT NULL;
CREATE INDEX waits_for_delivery ON waits (tenant_id, webhook, key, position) WHERE status = 'waiting' AND webhook IS NOT NULL;

CREATE TABLE kept_deliveries (
  tenant_id text NOT NULL,
  position bigint NOT NULL,
  webhook text NOT NULL,
  key text NOT NULL,
  digest text NOT NULL,
  bytes integer NOT NULL,
  keep_until bigint NOT NULL,
  triggered text NOT NULL,
  delivery text NOT NULL,
  PRIMARY KEY (tenant_id, position)
);
CREATE INDEX kept_by_key ON kept_deliveries (tenant_id, webhook, key, position);
CREATE INDEX kept_by_age ON kept_deliveries (tenant_id, keep_until);
CREATE INDEX kept_sizes ON kept_deliveries (tenant_id, webhook, bytes);
`;
