// `tenants.data_key` is the version that writers must seal with. They read it with the lock that they take anyway.
export default `
ALTER TABLE tenants ADD COLUMN data_key integer;

CREATE TABLE data_keys (
  tenant_id text NOT NULL,
  version integer NOT NULL,
  master text NOT NULL,
  wrapped text NOT NULL,
  created_at text NOT NULL,
  PRIMARY KEY (tenant_id, version)
);

CREATE TABLE key_holders (
  tenant_id text NOT NULL,
  process_id text NOT NULL,
  version integer NOT NULL,
  PRIMARY KEY (tenant_id, process_id)
);

CREATE TABLE resealing (
  tenant_id text NOT NULL,
  version integer NOT NULL,
  state text NOT NULL,
  PRIMARY KEY (tenant_id, version)
);

ALTER TABLE chunks ADD COLUMN space text;
ALTER TABLE chunks ADD COLUMN vector text;
CREATE INDEX chunks_by_space ON chunks (tenant_id, space, scope, position) WHERE space IS NOT NULL;
`;
