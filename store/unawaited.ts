import { sql } from 'kysely';
import type { KyselyPlugin } from 'kysely';

/**
 * Ends a statement of a transaction whose answer nobody reads. PostgreSQL is sent the next one without waiting for it.
 * If it fails, so does all that follows, and the transaction never commits.
 */
export const UNAWAITED = '/* unawaited */';

const MARK = sql.raw(UNAWAITED).toOperationNode();

/** Marks every insert and update in that way. */
export const unawaited: KyselyPlugin = {
  transformQuery: ({ node }) =>
    node.kind === 'InsertQueryNode' || node.kind === 'UpdateQueryNode' ? { ...node, endModifiers: [MARK] } : node,
  transformResult: ({ result }) => Promise.resolve(result),
};
