import { ADMINS, each } from './rule.ts';
import type { Rules } from './rule.ts';

export const sealingRules: Rules = each('getSealing rotateDataKey rewrapDataKeys', ADMINS);
