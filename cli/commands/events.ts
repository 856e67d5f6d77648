import { once } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { Event, StreamQuery } from '../../core/audit/events.ts';
import { Refusal } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { everyItem } from '../../sdk/typescript/client.ts';
import type { Tollgate } from '../../sdk/typescript/client.ts';
import { connect } from '../connection.ts';
import { interruption } from '../lifetime.ts';
import { lineOf, Mirror } from '../mirror.ts';
import type { GlobalOptions } from '../output.ts';

interface EventOptions extends GlobalOptions, Pick<StreamQuery, 'cursor' | 'type' | 'since' | 'until'> {
  follow?: boolean;
  out?: string;
  run?: string;
  goal?: string;
}

const EVER = '1970-01-01';

export async function events(options: EventOptions): Promise<void> {
  const { follow, out, cursor, type, since, until, run: run_id, goal: goal_id } = options;
  if (follow && until) throw new Refusal('invalid', '--follow has no end, so it does not go with --until.');
  const client = await connect(options);
  const mirror = out === undefined ? undefined : Mirror.open(out);
  // A service is restarted with the flags that it first had, so the file outranks a cursor that it has passed.
  const resumesFile = mirror?.last && !(Number(cursor) > mirror.last.seq);
  const query = { type, run_id, goal_id, since, until, cursor: resumesFile ? String(mirror.last?.seq) : cursor };

  let isChecked = !resumesFile;
  const check = async (): Promise<void> => {
    if (mirror && !isChecked) await requireSameLog(client, mirror);
    isChecked = true;
  };
  await check();
  const stopping = new AbortController();
  if (follow) void interruption().then(() => stopping.abort());
  const source = follow
    ? client.events.stream({ ...query, since: since ?? (mirror && EVER) }, stopping.signal, (isConnected) => {
        isChecked &&= isConnected;
      })
    : everyItem((next = query.cursor) => client.events.list({ ...query, cursor: next, limit: LIMITS.page_items }));

  for await (const event of source) {
    await check();
    if (mirror) mirror.append(event);
    else if (!process.stdout.write(lineOf(event))) await once(process.stdout, 'drain');
  }
  mirror?.close();
}

/** A restored store numbers new events as it had numbered those that it lost, so a cursor alone proves nothing. */
async function requireSameLog(client: Tollgate, { file, last }: Mirror): Promise<void> {
  if (!last) return;
  let theirs: Event | undefined;
  try {
    [theirs] = (await client.events.list({ cursor: String(last.seq - 1), limit: 1 })).items;
  } catch (error) {
    // It is too old to compare. If any later event is gone too, the server will say so.
    if ((error as { status?: number }).status === 410) return;
    throw error;
  }
  if (isDeepStrictEqual(theirs, last)) return;
  throw new Refusal(
    'conflict',
    `${file} ends with an event ${last.seq} that this server does not have. It mirrors another tenant, or the store was restored. Begin a new file.`,
  );
}
