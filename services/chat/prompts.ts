import type { Tenant } from '../tenant.ts';

/** `key` names the message that asks and the person asked, so only their reply to it is taken as the answer. */
export const rememberPrompt = ({ store }: Tenant, key: string, action: string): Promise<void> =>
  store.write((tx) => tx.prompts.add(key, action));

export const promptedAction = ({ store }: Tenant, key: string): Promise<string | undefined> =>
  store.read.prompts.actionOf(key);
