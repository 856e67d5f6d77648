import { Refusal } from '../errors.ts';
import { holds } from '../expressions/template.ts';
import type { Json } from '../json.ts';
import type { Wait } from '../waits/wait.ts';

/** What expressions see of a request to a webhook. It holds no credential. */
export type Delivery = {
  body: Json;
  headers: Record<string, string>;
  event: { id: string | null; type: string | null };
};

/** Deliveries come in many shapes, so an expression that does not fit this one is an answer, not a fault. */
export function unlessRefused<T>(evaluate: () => T): T | undefined {
  try {
    return evaluate();
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/**
 * Whether a delivery with the right key counts for a wait. `triggered` are the automations that it was a trigger for:
 * the dispute that starts a refund is not also the news that the refund has settled.
 */
export function wakes(delivery: Delivery, triggered: string[], wait: Wait): boolean {
  const { if: condition, automation } = wait;
  if (condition === null) return automation === null || !triggered.includes(automation);
  return unlessRefused(() => holds(condition, delivery)) ?? false;
}
