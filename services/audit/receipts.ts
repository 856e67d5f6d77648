import { setImmediate as breathe } from 'node:timers/promises';
import type { PublicKey, Receipt, ReceiptQuery } from '../../core/audit/receipts.ts';
import { readPublicKeys, verifyExport } from '../../core/audit/verify.ts';
import type { Verification } from '../../core/audit/verify.ts';
import { canonical, parseJson } from '../../core/json.ts';
import { LIMITS } from '../../core/limits.ts';
import { requireCapability } from '../../core/members/roles.ts';
import { toPage } from '../../core/pages.ts';
import type { Page } from '../../core/pages.ts';
import { timestamp } from '../../core/time.ts';
import type { Caller, Tenant } from '../tenant.ts';

export async function listReceipts(
  { config, store }: Tenant,
  caller: Caller,
  { limit, cursor, run_id, order }: ReceiptQuery,
): Promise<Page<Receipt>> {
  requireCapability(config, caller, 'read');
  const past = Number(cursor ?? (order === 'newest' ? Number.MAX_SAFE_INTEGER : 0));
  const rows = await store.read.receipts.list(past, limit + 1, run_id, order);
  return toPage(
    rows.map(({ body }) => parseJson(body) as Receipt),
    limit,
    ({ seq }) => seq,
  );
}

/** The whole chain as JSON lines, then a signed trailer. */
export async function exportReceipts({ config, store }: Tenant, caller: Caller): Promise<AsyncGenerator<string>> {
  requireCapability(config, caller, 'read');
  const { receipt_seq, receipt_head } = await store.counters();
  const trailer = store.signer.trailer(store.tenant_name, receipt_seq, receipt_head, timestamp(Date.now()));
  return (async function* () {
    for (let after = 0; after < receipt_seq; after += LIMITS.page_items) {
      const last = Math.min(after + LIMITS.page_items, receipt_seq);
      const rows = await store.read.receipts.list(after, LIMITS.page_items);
      yield rows.flatMap(({ seq, body }) => (seq <= last ? `${body}\n` : [])).join('');
    }
    yield `${canonical(trailer)}\n`;
  })();
}

/** The server's own check of its chain. Only an export, checked elsewhere with keys taken earlier, also doubts the server. */
export async function verifyReceipts(tenant: Tenant, caller: Caller, signal: AbortSignal): Promise<Verification> {
  const chunks = await exportReceipts(tenant, caller);
  const keys = await tenant.store.read.signingKeys.list();
  async function* lines(): AsyncGenerator<string> {
    for await (const chunk of chunks) {
      for (const line of chunk.split('\n')) {
        // A long chain must not hold up decisions, or go on after the client has left.
        yield await breathe(line, { signal });
      }
    }
  }
  return verifyExport(lines(), readPublicKeys(keys.map(({ public_key }) => public_key).join('\n')));
}

export async function listPublicKeys({ config, store }: Tenant, caller: Caller): Promise<Page<PublicKey>> {
  requireCapability(config, caller, 'read');
  return { items: await store.read.signingKeys.list(), next_cursor: null };
}
