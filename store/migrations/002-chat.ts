export default `
CREATE TABLE posts (
  tenant_id text NOT NULL,
  id text NOT NULL,
  destination text NOT NULL,
  key text NOT NULL,
  position bigint NOT NULL,
  thread text NOT NULL,
  approval_id text,
  stale integer NOT NULL,
  revision integer NOT NULL,
  content text NOT NULL,
  placement text,
  PRIMARY KEY (tenant_id, id),
  CONSTRAINT one_post_per_subject UNIQUE (tenant_id, key, destination)
);
CREATE INDEX posts_stale ON posts (tenant_id, destination, position) WHERE stale = 1;
CREATE INDEX posts_by_thread ON posts (tenant_id, thread, destination, position);

CREATE TABLE prompts (
  tenant_id text NOT NULL,
  key text NOT NULL,
  action text NOT NULL,
  PRIMARY KEY (tenant_id, key)
);
`;
