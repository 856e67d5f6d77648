// Stands in for a billing service: two orders, and a ledger in a file.
import { appendFile } from 'node:fs/promises';
import { defineTool, ToolRefusal, z } from 'tollgate';

const ORDERS = new Map([
  ['1001', { customer: 'Corner Bakery', total: 18 }],
  ['1002', { customer: 'Harbour Hotel', total: 640 }],
]);

export const order = defineTool({
  description: 'Looks up an order.',
  effect: 'read',
  input: z.strictObject({ id: z.string() }),
  run({ id }) {
    if (!ORDERS.has(id)) throw new ToolRefusal(`There is no order ${id}.`);
    return ORDERS.get(id);
  },
});

export const refund = defineTool({
  description: 'Pays an amount back.',
  effect: 'write',
  input: z.strictObject({ order: z.string(), amount: z.number().positive() }),
  async run(args, { idempotency_key }) {
    await appendFile(new URL('refunds.jsonl', import.meta.url), `${JSON.stringify({ ...args, idempotency_key })}\n`);
    return { refunded: args.amount };
  },
});
