import { parseShape } from '../../core/documents/shape.ts';
import { notFound, Refusal } from '../../core/errors.ts';
import { POLICY } from '../../core/members/roles.ts';
import { Duration } from '../../core/time.ts';
import { preview as firingsOf } from '../../core/triggers/preview.ts';
import { PreviewQuery } from '../../core/triggers/schema.ts';
import type { SavedTrigger } from '../../core/triggers/schema.ts';
import { everyItem } from '../../sdk/typescript/client.ts';
import type { Tollgate } from '../../sdk/typescript/client.ts';
import { aboutFile, documentsAt } from '../../workers/config/documents.ts';
import { connect } from '../connection.ts';
import { print, problemLine, table } from '../output.ts';
import type { GlobalOptions } from '../output.ts';

async function triggersOf(client: Tollgate, automation?: string): Promise<SavedTrigger[]> {
  const items: SavedTrigger[] = [];
  for await (const trigger of everyItem((cursor) => client.triggers.list({ automation, cursor }))) items.push(trigger);
  return items;
}

function triggerLines(triggers: SavedTrigger[]): string[] {
  const rows = triggers.map(({ automation, id, owner, definition, paused_by, next, last }) => {
    const { cron, timezone = 'UTC', every, webhook = '' } = definition;
    return [
      ...[
        automation,
        id,
        cron ? `${cron} (${timezone})` : every ? `every ${every}` : `POST /webhooks/${webhook}`,
        owner,
      ],
      paused_by === POLICY ? 'suspended by a restore' : paused_by ? `paused by ${paused_by}` : (next[0]?.local ?? ''),
      last?.skipped ? `skipped: ${last.detail ?? ''}` : (last?.run_id ?? ''),
    ];
  });
  return rows.length === 0 ? [] : table(['AUTOMATION', 'TRIGGER', 'WHEN', 'OWNER', 'NEXT', 'LAST'], rows);
}

function printTriggers(options: GlobalOptions, items: SavedTrigger[]): void {
  print(options, { items, next_cursor: null }, () => (items.length === 0 ? ['No triggers.'] : triggerLines(items)));
}

/** Every file is checked before any is saved, so that a mistake in one turns on no other's triggers. */
export async function save(options: GlobalOptions, paths: string[]): Promise<void> {
  const client = await connect(options);
  const files = paths.flatMap(documentsAt);
  if (files.length === 0) throw new Refusal('not_found', `There is no YAML or JSON file in ${paths.join(' or ')}.`);
  const checked = new Map<string, string>();
  for (const file of files) {
    const { name } = await aboutFile(file, client.automations.plan);
    const twin = checked.get(name) ?? file;
    if (twin !== file) throw new Refusal('invalid', `${twin} and ${file} are both named ${name}. Rename one.`);
    checked.set(name, file);
  }
  const items: { name: string; version: number; triggers: SavedTrigger[] }[] = [];
  for (const [name, file] of checked) {
    const { version, warnings } = await aboutFile(file, (text) => client.automations.save(name, text));
    for (const warning of warnings) process.stderr.write(`${problemLine(file, warning, 'warning')}\n`);
    items.push({ name, version, triggers: await triggersOf(client, name) });
  }
  print(options, { items }, () => [
    ...items.map(({ name, version }) => `${name} is at version ${version}.`),
    ...triggerLines(items.flatMap(({ triggers }) => triggers)),
  ]);
}

export async function list(options: GlobalOptions, automation?: string): Promise<void> {
  printTriggers(options, await triggersOf(await connect(options), automation));
}

const control =
  (action: 'pause' | 'resume') =>
  async (options: GlobalOptions, automation: string, id?: string): Promise<void> => {
    const client = await connect(options);
    const ids = id === undefined ? (await triggersOf(client, automation)).map((trigger) => trigger.id) : [id];
    if (ids.length === 0) throw notFound('trigger', `in ${automation}`);
    printTriggers(options, await Promise.all(ids.map((one) => client.triggers[action](automation, one))));
  };

export const pause = control('pause');
export const resume = control('resume');

export function preview(options: GlobalOptions & Partial<PreviewQuery>, schedule: string): void {
  const { timezone, after, count } = options;
  const query = { [Duration.safeParse(schedule).success ? 'every' : 'cron']: schedule, after, count };
  const answer = firingsOf(
    parseShape('The schedule', PreviewQuery, timezone ? { ...query, timezone } : query),
    Date.now(),
  );
  print(options, answer, () =>
    table(
      ['LOCAL', 'UTC'],
      answer.next.map(({ local, at }) => [local, at]),
    ),
  );
}
