import { ADMINS, each, freshName } from './rule.ts';
import type { Rules } from './rule.ts';

export const storageRules: Rules = {
  importFile: {
    ...ADMINS,
    target: () => ({
      body: { name: 'log.jsonl', text: JSON.stringify({ event_id: freshName(), event_type: 'noted' }) },
    }),
  },
  ...each('listImports listImportedRecords sweepStorage listSuspendedItems', ADMINS),
  confirmSuspendedItems: { ...ADMINS, target: () => ({ body: { all: true } }) },
};
