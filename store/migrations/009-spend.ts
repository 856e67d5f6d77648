export default `
CREATE TABLE spend (
  tenant_id text NOT NULL,
  key text NOT NULL,
  holder text NOT NULL,
  tokens bigint NOT NULL,
  cost double precision NOT NULL,
  PRIMARY KEY (tenant_id, key, holder)
);
CREATE INDEX spend_by_holder ON spend (tenant_id, holder);
`;
