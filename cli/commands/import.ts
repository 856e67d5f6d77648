import { statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { parseShape } from '../../core/documents/shape.ts';
import { Refusal } from '../../core/errors.ts';
import { RecordKind } from '../../core/imports/schema.ts';
import type { Import, Objection } from '../../core/imports/schema.ts';
import { requireAdmin } from '../../core/members/roles.ts';
import { plain } from '../../core/visible.ts';
import type { Tollgate } from '../../sdk/typescript/client.ts';
import { connect } from '../connection.ts';
import { entryAt, filesUnder, Intake, textOf, versionOf } from '../intake.ts';
import { printList } from '../lists.ts';
import { faultOf, jsonLines, print, say } from '../output.ts';
import type { GlobalOptions } from '../output.ts';

interface Outcome {
  file: string;
  outcome: 'imported' | 'known' | Objection;
  detail: string;
  digest?: string;
  moved_to?: string;
}

const summaryOf = ({ added, known }: Import): string =>
  [...RecordKind.options.map((kind) => `${kind}s ${added[kind]}`), ...(known > 0 ? [`known ${known}`] : [])].join(', ');

function filesAt(given: string): { root: string; names: string[] } {
  const path = resolve(given);
  if (!entryAt(path)) throw new Refusal('not_found', `There is no file or folder ${given}.`);
  return statSync(path, { throwIfNoEntry: false })?.isDirectory()
    ? { root: path, names: filesUnder(path) }
    : { root: dirname(path), names: [basename(path)] };
}

export async function run(options: GlobalOptions & { keep?: boolean }, paths: string[]): Promise<number> {
  const sets = paths.map(filesAt);
  const client = await connect(options);
  requireAdmin(await client.me(), 'import');
  const files: Outcome[] = [];
  for (const { root, names } of sets) {
    const intake = options.keep ? undefined : new Intake(root);
    // Paths may overlap, or another import may have come first.
    for (const name of names.filter((one) => entryAt(join(root, one)))) {
      const taken = await take(client, root, name, intake);
      say(options, plain(`${taken.file}: ${taken.outcome}: ${taken.detail}`));
      files.push(taken);
    }
    intake?.close();
  }
  const refused = files.filter(({ digest }) => !digest).length;
  const fate = options.keep ? 'refused' : 'in quarantine';
  print(options, { files }, () => [`Files taken: ${files.length - refused}. Files ${fate}: ${refused}.`]);
  return Math.sign(refused);
}

/** A file is moved only after the server's commit. One that a crash leaves behind is known by its digest. */
async function take(client: Tollgate, root: string, name: string, intake?: Intake): Promise<Outcome> {
  const path = join(root, name);
  const version = versionOf(path);
  intake?.note({ file: name, outcome: 'begun' });
  const result = await offer(client, path);
  const reason = result.digest ? undefined : `${result.outcome}: ${result.detail}`;
  // A file that is still being written stays, for the next import to take the rest.
  const isSteady = versionOf(path) === version;
  const moved_to = isSteady ? intake?.shelve(name, reason ? 'quarantine' : 'archive', reason) : undefined;
  if (!isSteady) result.detail += ' (It changed meanwhile, so it stays where it is.)';
  intake?.note({ file: name, ...result, moved_to: moved_to && relative(root, moved_to) });
  return { file: relative('', path), ...result, moved_to };
}

/** Only a fault of the file is an outcome. An outage or a refused token ends the import, and quarantines nothing. */
async function offer(client: Tollgate, path: string): Promise<Omit<Outcome, 'file'>> {
  try {
    const name = plain(basename(path)).replace(/^(.{200}).+/su, '$1');
    const taken = await client.storage.import({ name, text: await textOf(path) });
    const { digest, replayed, imported_at } = taken;
    return replayed
      ? { outcome: 'known', detail: `it was imported at ${imported_at}`, digest }
      : { outcome: 'imported', detail: summaryOf(taken), digest };
  } catch (error) {
    const { type, detail, quarantine } = faultOf(error) as ReturnType<typeof faultOf> & { quarantine?: Objection };
    const outcome = type === 'too_large' ? type : quarantine;
    if (!outcome) throw error;
    return { outcome, detail };
  }
}

export async function show(
  options: GlobalOptions & { run?: string; limit: number },
  named?: string,
  id?: string,
): Promise<void> {
  const { storage } = await connect(options);
  const { run: run_id, limit } = options;
  if (named === undefined && run_id === undefined) {
    const page = await storage.imports({ limit });
    return printList(options, page, {
      FILE: (one) => one.name,
      IMPORTED: (one) => one.imported_at,
      BY: (one) => one.imported_by,
      RECORDS: (one) => summaryOf(one),
    });
  }
  const kind = parseShape('The kind', RecordKind.optional(), named?.replace(/s$/, ''));
  const page = await storage.imported({ kind, id, run_id, limit });
  const [first] = page.items;
  if (id !== undefined && !first) throw new Refusal('not_found', `No ${kind ?? ''} ${id} has been imported.`);
  if (id !== undefined) return print(options, first, () => jsonLines(first));
  printList(options, page, {
    KIND: (one) => one.kind,
    ID: (one) => one.id,
    RUN: (one) => one.run_id,
    'IMPORTED RECORD': (one) => JSON.stringify(one.record).slice(0, 60),
  });
}
