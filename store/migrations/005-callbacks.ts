export default `
CREATE TABLE callbacks (
  tenant_id text NOT NULL,
  approval_id text NOT NULL,
  target text NOT NULL,
  PRIMARY KEY (tenant_id, approval_id)
);
`;
