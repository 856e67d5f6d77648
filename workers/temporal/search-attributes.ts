import type { Logger } from 'pino';
import { messageOf } from '../../core/errors.ts';
import { ATTRIBUTES } from '../../core/workflows.ts';
import type { Temporal } from './connection.ts';

/** `INDEXED_VALUE_TYPE_KEYWORD` in Temporal's API. */
const KEYWORD = 2;

/** Registers the attributes that the namespace lacks, if it may. False if they cannot be used: work goes on without. */
export async function ensureSearchAttributes({ client, connection }: Temporal, log: Logger): Promise<boolean> {
  const { namespace } = client.options;
  const names = Object.values(ATTRIBUTES);
  // Temporal Cloud has no operator service, but any namespace refuses a query that names an unknown attribute.
  const exists = (name: string): Promise<boolean> => client.workflow.count(`${name} = ''`).then(Boolean, () => false);
  try {
    for (const name of names) {
      if (await exists(name)) continue;
      await connection.operatorService
        .addSearchAttributes({ namespace, searchAttributes: { [name]: KEYWORD } })
        .catch(async (error: unknown) => {
          if (!(await exists(name))) throw error;
        });
    }
    return true;
  } catch (error) {
    log.warn(`Add the Keyword search attributes ${names.join(', ')} to ${namespace}, and restart: ${messageOf(error)}`);
    return false;
  }
}
