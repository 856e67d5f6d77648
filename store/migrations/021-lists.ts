/** An index in a list's order. */
const index = (table: string, columns: string[], condition?: string): string =>
  `CREATE INDEX IF NOT EXISTS ${table}_by_${columns.join('_and_')} ON ${table} (tenant_id, ${columns.join(', ')}, position)
  ${condition ? `WHERE ${condition}` : ''};`;

const subsets = ([first, ...rest]: string[]): string[][] =>
  first ? subsets(rest).flatMap((others) => [others, [first, ...others]]) : [[]];

/** Two common values can be rare together, so each choice of a list's filters has an index of its own. */
const everyChoice = (table: string, filters: string[], condition?: string): string =>
  subsets(filters)
    .flatMap((columns) => (columns.length > 0 ? index(table, columns, condition) : []))
    .join('\n');

export default `
${everyChoice('runs', ['requested_by', 'automation', 'status'])}
CREATE INDEX runs_shared ON runs (tenant_id, position) WHERE automation NOT LIKE 'tollgate.%';
CREATE INDEX runs_shared_by_status ON runs (tenant_id, status, position) WHERE automation NOT LIKE 'tollgate.%';

ALTER TABLE approvals ADD COLUMN audience text NOT NULL DEFAULT '';
${index('approvals', ['audience'], "status = 'pending'")}
${everyChoice('approvals', ['requested_by', 'source'], "status = 'pending'")}
DROP INDEX approvals_pending_uncertain;

${everyChoice('waits', ['requested_by', 'kind', 'status'])}
${index('waits', ['key', 'status'], 'key IS NOT NULL')}
${index('waits', ['run_id', 'key'], 'run_id IS NOT NULL AND key IS NOT NULL')}
${index('waits', ['goal_id', 'key'], 'goal_id IS NOT NULL AND key IS NOT NULL')}
DROP INDEX waits_open;

${everyChoice('goals', ['created_by', 'orchestration', 'status'])}
${everyChoice('plans', ['requested_by', 'status'])}
${everyChoice('drafts', ['requested_by', 'platform'], 'open = 1')}
${everyChoice('conversations', ['requested_by', 'platform'])}
DROP INDEX conversations_by_member;
${everyChoice('conversation_turns', ['requested_by', 'platform'], 'has_receipt = 1')}
DROP INDEX conversation_turns_in_order;
CREATE INDEX conversation_turns_in_order ON conversation_turns (tenant_id, position) WHERE has_receipt = 1;

${index('imported_records', ['kind'])}
${index('imported_records', ['id'])}
CREATE INDEX tokens_in_order ON tokens (tenant_id, position);
CREATE INDEX grants_by_expiry ON grants (tenant_id, expires_at) WHERE uses_left > 0;
CREATE INDEX idempotency_keys_by_age ON idempotency_keys (tenant_id, created_at, key);
`;
