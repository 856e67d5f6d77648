export default `
CREATE TABLE collections (
  tenant_id text NOT NULL,
  name text NOT NULL,
  state text NOT NULL,
  PRIMARY KEY (tenant_id, name)
);

CREATE TABLE documents (
  tenant_id text NOT NULL,
  collection text NOT NULL,
  slug text NOT NULL,
  summary text NOT NULL,
  text text NOT NULL,
  PRIMARY KEY (tenant_id, collection, slug),
  CONSTRAINT document_has_collection FOREIGN KEY (tenant_id, collection) REFERENCES collections ON DELETE CASCADE
);
`;
