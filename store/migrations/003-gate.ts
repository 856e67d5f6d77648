export default `
CREATE TABLE gate_calls (
  tenant_id text NOT NULL,
  id text NOT NULL,
  request_hash text,
  source text NOT NULL,
  member text NOT NULL,
  approval_id text NOT NULL,
  open integer NOT NULL,
  stage text NOT NULL,
  result text,
  PRIMARY KEY (tenant_id, id),
  CONSTRAINT one_call_per_request UNIQUE (tenant_id, request_hash),
  CONSTRAINT one_call_per_approval UNIQUE (tenant_id, approval_id)
);
CREATE INDEX gate_calls_open ON gate_calls (tenant_id, member) WHERE open = 1;
`;
