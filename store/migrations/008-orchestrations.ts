export default `
CREATE TABLE orchestrations (
  tenant_id text NOT NULL,
  name text NOT NULL,
  status text NOT NULL,
  created_by text NOT NULL,
  summary text NOT NULL,
  content text NOT NULL,
  PRIMARY KEY (tenant_id, name)
);

CREATE TABLE orchestration_versions (
  tenant_id text NOT NULL,
  name text NOT NULL,
  version integer NOT NULL,
  summary text NOT NULL,
  content text NOT NULL,
  PRIMARY KEY (tenant_id, name, version)
);
`;
