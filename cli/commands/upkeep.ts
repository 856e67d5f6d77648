import type { Event } from '../../core/audit/events.ts';
import { Refusal } from '../../core/errors.ts';
import { everyItem } from '../../sdk/typescript/client.ts';
import { connect } from '../connection.ts';
import { printList } from '../lists.ts';
import { print, table } from '../output.ts';
import type { GlobalOptions } from '../output.ts';

export async function sweep(options: GlobalOptions): Promise<void> {
  const removed = await (await connect(options)).storage.sweep();
  const rows = Object.entries(removed).map(([what, count]) => [what.replace('_', ' '), String(count)]);
  print(options, removed, () => table(['WHAT', 'REMOVED'], rows));
}

export async function resume(options: GlobalOptions): Promise<void> {
  const client = await connect(options);
  // An open run's events outlast the whole log's, so each is asked for its own.
  const isHeld = async (subject: Pick<Event, 'run_id' | 'goal_id'>): Promise<boolean> => {
    const type = `storage.held,${subject.run_id ? 'run' : 'goal'}.resumed`;
    let last: Event | undefined;
    for await (const event of everyItem((cursor) => client.events.list({ ...subject, type, cursor }))) last = event;
    return last?.type === 'storage.held';
  };
  const resumed: string[] = [];
  for await (const { id } of everyItem((cursor) => client.goals.list({ status: 'paused', cursor })))
    if (await isHeld({ goal_id: id })) resumed.push((await client.goals.resume(id)).id);
  for await (const { id } of everyItem((cursor) => client.runs.list({ status: 'paused', cursor })))
    if (await isHeld({ run_id: id })) resumed.push((await client.runs.resume(id)).id);
  const suspendedCount = (await client.me()).role === 'admin' ? (await client.storage.listSuspended()).items.length : 0;
  print(options, { resumed }, () => [
    ...(resumed.length > 0 ? resumed.map((id) => `Resumed ${id}.`) : ['No restore holds any run or goal.']),
    ...(suspendedCount > 0 ? [`${suspendedCount} item(s) stay suspended. See \`tollgate storage suspended\`.`] : []),
  ]);
}

export async function listSuspended(options: GlobalOptions): Promise<void> {
  printList(
    options,
    await (await connect(options)).storage.listSuspended(),
    {
      KIND: (item) => item.kind,
      ID: (item) => item.id,
      MEMBER: (item) => item.member,
      MADE: (item) => item.created_at,
      DETAIL: (item) => item.description,
    },
    'Nothing is suspended.',
  );
}

export async function confirmSuspended(options: GlobalOptions & { all?: boolean }, ids: string[]): Promise<void> {
  if (ids.length > 0 === Boolean(options.all)) throw new Refusal('invalid', 'Give either ids or --all.');
  const page = await (await connect(options)).storage.confirm(options.all ? { all: true } : { ids });
  print(options, page, () =>
    page.items.length > 0 ? page.items.map(({ id }) => `Confirmed ${id}.`) : ['Nothing was suspended.'],
  );
}
