/** What sealing does with each text column of a table. A test fails if the database has one that is not here. */
export interface Columns {
  /** With the tenant, it names one row. Sealed values are bound to it, so it never changes. */
  key: string[];
  /** Sealed values are bound to this too. */
  owner: string[];
  sealed: string[];
  /** Sealed so that equal texts look alike, which lets `=` and `in` find them. */
  lookup: string[];
  /** Ids, names, states, times and hashes of ids. */
  plain: string[];
}

const words = (text = ''): string[] => text.split(' ').filter(Boolean);

const table = (key: string, rest: Partial<Record<Exclude<keyof Columns, 'key'>, string>> = {}): Columns => ({
  key: words(key),
  owner: words(rest.owner),
  sealed: words(rest.sealed),
  lookup: words(rest.lookup),
  plain: words(rest.plain),
});

export const COLUMNS: Partial<Record<string, Columns>> = {
  admin_tokens: table('id', { plain: 'fingerprint' }),
  approvals: table('id', {
    sealed: 'state args',
    plain: 'source status run_id goal_id requested_by audience claimed_at',
  }),
  automation_homes: table('automation', { plain: 'destination' }),
  automations: table('name version', { sealed: 'definition hash', plain: 'created_by created_at' }),
  callbacks: table('approval_id', { sealed: 'target' }),
  // `words` and the table `vectors` are empty unless `sealing.search` is plaintext_pgvector.
  chunks: table('id', { owner: 'scope', sealed: 'body vector', lookup: 'origin', plain: 'words space' }),
  collections: table('name', { sealed: 'state' }),
  conversation_turns: table('conversation_id number', { sealed: 'state', plain: 'platform requested_by received_at' }),
  conversations: table('id', { sealed: 'state', plain: 'place platform requested_by' }),
  data_keys: table('version', { plain: 'master wrapped created_at' }),
  documents: table('collection slug', { sealed: 'summary text' }),
  drafts: table('id', { sealed: 'state', plain: 'platform requested_by' }),
  events: table('seq', { sealed: 'body', plain: 'type at run_id goal_id' }),
  gate_calls: table('id', {
    sealed: 'stage result',
    lookup: 'request_hash',
    plain: 'source member approval_id write_id',
  }),
  goal_snapshots: table('goal_id seq', { sealed: 'projection' }),
  goals: table('id', { sealed: 'state input', plain: 'orchestration created_by status' }),
  grants: table('id', { sealed: 'state', plain: 'tool expires_at' }),
  handoffs: table('id', { sealed: 'state artifact', plain: 'goal_id' }),
  idempotency_keys: table('key', { sealed: 'fingerprint resource_id', plain: 'created_at' }),
  imported_records: table('kind id', { sealed: 'body hash', plain: 'import_digest run_id' }),
  imports: table('digest', { sealed: 'state' }),
  kept_deliveries: table('position', { sealed: 'triggered delivery', lookup: 'key digest', plain: 'webhook' }),
  key_holders: table('process_id'),
  mcp_logins: table('server', { sealed: 'secret' }),
  orchestration_versions: table('name version', { sealed: 'summary content' }),
  orchestrations: table('name', { sealed: 'summary content', plain: 'status created_by' }),
  outbox: table('id', { plain: 'message' }),
  plans: table('id', { sealed: 'state', plain: 'status requested_by' }),
  posts: table('id', { sealed: 'content placement', plain: 'destination key thread approval_id' }),
  prompts: table('key', { sealed: 'action' }),
  receipts: table('seq', { sealed: 'body', plain: 'run_id approval_id' }),
  replaced_rosters: table('digest'),
  resealing: table('version', { sealed: 'state' }),
  rosters: table('', { plain: 'digest' }),
  runs: table('id', { sealed: 'state input output farewell', plain: 'automation requested_by status goal_id' }),
  seen_deliveries: table('digest', { sealed: 'reception' }),
  sessions: table('id', {
    plain:
      'hash member created_by created_with created_in_session created_at started_at expires_at ended_at suspended_at',
  }),
  signing_keys: table('key_id', { plain: 'public_key' }),
  spend: table('key holder'),
  steps: table('run_id step_id item', { sealed: 'state outcome args result', plain: 'call_id' }),
  storage_marks: table('name', { plain: 'value' }),
  tenants: table('id', { plain: 'org_id workspace_id deployment_id receipt_head' }),
  tokens: table('id', {
    plain: 'hash member created_by created_with created_in_session created_at revoked_at suspended_at',
  }),
  triggers: table('automation id', { sealed: 'state', plain: 'webhook' }),
  turns: table('run_id', { lookup: 'key' }),
  vectors: table('position', { plain: 'space scope' }),
  waits: table('id', {
    sealed: 'state result',
    lookup: 'key',
    plain: 'kind status run_id goal_id requested_by webhook',
  }),
  write_attempts: table('id', {
    sealed: 'claim error result',
    lookup: 'write_id call_hash',
    plain: 'owner_id effect ended_at',
  }),
};

/** A table that has something to seal. */
export interface SealedTable extends Columns {
  name: string;
  /** `key` and `owner`. */
  bound: string[];
  /** `sealed` and `lookup`. */
  hidden: string[];
}

export const SEALED_TABLES = new Map(
  Object.entries(COLUMNS as Record<string, Columns>)
    .map(([name, all]): SealedTable => {
      return { ...all, name, bound: [...all.key, ...all.owner], hidden: [...all.sealed, ...all.lookup] };
    })
    .filter(({ hidden }) => hidden.length > 0)
    .map((one) => [one.name, one]),
);
