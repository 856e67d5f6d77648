// The attempts that precede this migration are in sealed columns, so services/storage/ledger-backfill.ts adds them.
export default `
CREATE TABLE write_attempts (
  tenant_id text NOT NULL,
  id text NOT NULL,
  write_id text NOT NULL,
  number integer NOT NULL,
  owner_id text NOT NULL,
  call_hash text NOT NULL,
  effect text NOT NULL,
  ended_at text,
  claim text NOT NULL,
  error text,
  result text,
  PRIMARY KEY (tenant_id, id),
  CONSTRAINT one_attempt_per_number UNIQUE (tenant_id, write_id, number),
  CONSTRAINT known_effect CHECK (effect IN ('not_applied', 'applied', 'unknown'))
);
CREATE INDEX write_attempts_by_owner ON write_attempts (tenant_id, owner_id, call_hash);

ALTER TABLE gate_calls ADD COLUMN write_id text;
`;
