export default `
CREATE TABLE conversations (
  tenant_id text NOT NULL,
  id text NOT NULL,
  position bigint NOT NULL,
  place text NOT NULL,
  platform text NOT NULL,
  requested_by text NOT NULL,
  open integer NOT NULL,
  state text NOT NULL,
  PRIMARY KEY (tenant_id, id),
  CONSTRAINT one_conversation_per_place UNIQUE (tenant_id, place)
);
CREATE INDEX conversations_in_order ON conversations (tenant_id, position);
CREATE INDEX conversations_by_member ON conversations (tenant_id, requested_by, position);
CREATE INDEX conversations_open ON conversations (tenant_id, id) WHERE open = 1;

CREATE TABLE conversation_turns (
  tenant_id text NOT NULL,
  conversation_id text NOT NULL,
  number integer NOT NULL,
  position bigint NOT NULL,
  platform text NOT NULL,
  requested_by text NOT NULL,
  is_guest integer NOT NULL,
  received_at text NOT NULL,
  open integer NOT NULL,
  has_receipt integer NOT NULL,
  state text NOT NULL,
  PRIMARY KEY (tenant_id, conversation_id, number)
);
CREATE INDEX conversation_turns_in_order ON conversation_turns (tenant_id, position);
CREATE INDEX conversation_turns_by_member ON conversation_turns (tenant_id, requested_by, received_at);
CREATE INDEX conversation_turns_of_guests ON conversation_turns (tenant_id, received_at) WHERE is_guest = 1;
CREATE INDEX conversation_turns_open ON conversation_turns (tenant_id, conversation_id, number) WHERE open = 1;
`;
