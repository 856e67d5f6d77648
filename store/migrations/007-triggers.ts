export default `
CREATE TABLE triggers (
  tenant_id text NOT NULL,
  automation text NOT NULL,
  id text NOT NULL,
  webhook text,
  due_at bigint,
  state text NOT NULL,
  PRIMARY KEY (tenant_id, automation, id)
);
CREATE INDEX triggers_by_webhook ON triggers (tenant_id, webhook, automation, id);

CREATE TABLE seen_deliveries (
  tenant_id text NOT NULL,
  digest text NOT NULL,
  forget_at bigint NOT NULL,
  reception text NOT NULL,
  PRIMARY KEY (tenant_id, digest)
);
CREATE INDEX seen_by_age ON seen_deliveries (tenant_id, forget_at);

CREATE TABLE turns (
  tenant_id text NOT NULL,
  run_id text NOT NULL,
  key text NOT NULL,
  position bigint NOT NULL,
  PRIMARY KEY (tenant_id, run_id)
);
CREATE INDEX turns_in_order ON turns (tenant_id, key, position);
`;
