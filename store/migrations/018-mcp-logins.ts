export default `
CREATE TABLE mcp_logins (
  tenant_id text NOT NULL,
  server text NOT NULL,
  secret text NOT NULL,
  PRIMARY KEY (tenant_id, server)
);
`;
