export default `
CREATE TABLE drafts (
  tenant_id text NOT NULL,
  id text NOT NULL,
  position bigint NOT NULL,
  platform text NOT NULL,
  requested_by text NOT NULL,
  open integer NOT NULL,
  state text NOT NULL,
  PRIMARY KEY (tenant_id, id)
);
CREATE INDEX drafts_open ON drafts (tenant_id, position) WHERE open = 1;

CREATE TABLE plans (
  tenant_id text NOT NULL,
  id text NOT NULL,
  position bigint NOT NULL,
  status text NOT NULL,
  requested_by text NOT NULL,
  state text NOT NULL,
  PRIMARY KEY (tenant_id, id)
);
CREATE INDEX plans_in_order ON plans (tenant_id, position);
CREATE INDEX plans_by_status ON plans (tenant_id, status, position);

CREATE TABLE automation_homes (
  tenant_id text NOT NULL,
  automation text NOT NULL,
  destination text NOT NULL,
  PRIMARY KEY (tenant_id, automation)
);
`;
