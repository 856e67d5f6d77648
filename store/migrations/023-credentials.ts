// The credential behind an earlier token was not stored. One that `admin` made is attributed to the admin token.
export default `
ALTER TABLE tokens ADD COLUMN created_with text;
ALTER TABLE tokens ADD COLUMN created_in_session text;
ALTER TABLE tokens ADD COLUMN suspended_at text;
UPDATE tokens SET created_with = 'admin-token' WHERE created_by = 'admin';

ALTER TABLE sessions ADD COLUMN created_in_session text;
ALTER TABLE sessions ADD COLUMN suspended_at text;

CREATE TABLE admin_tokens (
  tenant_id text NOT NULL,
  id text NOT NULL,
  fingerprint text NOT NULL,
  held_at bigint,
  PRIMARY KEY (tenant_id, id),
  CONSTRAINT one_admin_token_per_fingerprint UNIQUE (tenant_id, fingerprint)
);

ALTER TABLE rosters ADD COLUMN modified_at bigint NOT NULL DEFAULT 0;

CREATE TABLE replaced_rosters (
  tenant_id text NOT NULL,
  digest text NOT NULL,
  PRIMARY KEY (tenant_id, digest)
);
`;
