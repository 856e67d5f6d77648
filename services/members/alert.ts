import { defaultChannels, destinationsOf } from '../../core/chat/routing.ts';
import type { Config } from '../../core/config/schema.ts';
import type { JsonObject } from '../../core/json.ts';
import { newId } from '../../core/names.ts';
import type { Transaction } from '../../store/transaction.ts';
import { post } from '../chat/board.ts';
import type { Tenant } from '../tenant.ts';

function adminDestinations(config: Config): ReturnType<typeof destinationsOf> {
  const admins = Object.keys(config.members).filter((name) => config.members[name]?.role === 'admin');
  const direct = destinationsOf(config, admins);
  return direct.length > 0 ? direct : defaultChannels(config);
}

/** Says what only an admin can put right: in the log, as an event, and in chat. */
export async function alertAdmins(
  { config, log }: Tenant,
  tx: Transaction,
  { type, data, text }: { type: string; data: JsonObject; text: string },
): Promise<void> {
  log.warn(text);
  const seq = tx.emit(type, {}, data);
  const subject = { key: `alert ${seq}`, thread: newId('msg', tx.now), content: { kind: 'reply', text } } as const;
  await post(tx, subject, adminDestinations(config));
}
