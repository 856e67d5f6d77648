import { existsSync } from 'node:fs';
import { stringify } from 'yaml';
import { EXACT_NUMBERS } from '../../core/documents/yaml-numbers.ts';
import { describeProblem, invalid, Refusal } from '../../core/errors.ts';
import type { Artifact } from '../../core/goals/artifacts.ts';
import type { Validation } from '../../core/orchestrations/problems.ts';
import type { Change, OrchestrationQuery, SavedOrchestration } from '../../core/orchestrations/records.ts';
import { plain } from '../../core/visible.ts';
import type { Tollgate } from '../../sdk/typescript/client.ts';
import { aboutFile } from '../../workers/config/documents.ts';
import { connect } from '../connection.ts';
import { printList } from '../lists.ts';
import { print, problemLine, someOf, styled, table } from '../output.ts';
import type { GlobalOptions } from '../output.ts';
import { objectArgument } from '../values.ts';

type Api = Tollgate['orchestrations'];
type Guarded = GlobalOptions & { ifMatch?: number };

const apiOf = async (options: GlobalOptions): Promise<Api> => (await connect(options)).orchestrations;

function versionFrom(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (!/^v?[1-9]\d{0,8}$/.test(text)) throw new Refusal('invalid', `"${text}" is not a version. Write it as 3.`);
  return Number(text.replace('v', ''));
}

const findingLines = (file: string, { problems, warnings }: Validation): string[] => [
  ...problems.map((problem) => problemLine(file, problem)),
  ...warnings.map((warning) => problemLine(file, warning, 'warning')),
];

export async function list(options: GlobalOptions & OrchestrationQuery): Promise<void> {
  const page = await (await apiOf(options)).list({ status: options.status, limit: options.limit });
  printList(
    options,
    page,
    {
      NAME: (one) => one.name,
      STATUS: (one) => one.status,
      VERSION: (one) => one.version,
      REVISION: (one) => one.revision,
      OWNER: (one) => one.created_by,
    },
    'No orchestrations.',
  );
}

export async function show(options: GlobalOptions, name: string, version?: string): Promise<void> {
  const [api, number] = [await apiOf(options), versionFrom(version)];
  const found = await (number ? api.version(name, number) : api.get(name));
  const text = 'source' in found ? found.source : stringify(found.definition, EXACT_NUMBERS);
  print(options, found, () => text.trimEnd().split(/\r?\n/).map(plain));
}

const saveFile = (api: Api, file: string, if_match?: number): Promise<SavedOrchestration> =>
  aboutFile(file, async (text) => {
    const { readOrchestration } = await import('../../core/orchestrations/read.ts');
    const { definition, problems } = readOrchestration(text);
    if (!definition) throw invalid('The orchestration', problems);
    return api.save(definition.name, text, { if_match });
  });

export async function save(options: Guarded, file: string): Promise<void> {
  const saved = await saveFile(await apiOf(options), file, options.ifMatch);
  print(options, saved, () => [
    ...findingLines(file, saved),
    `Saved ${saved.name} as revision ${saved.revision}.${saved.valid ? '' : ' It cannot be published yet.'}`,
  ]);
}

export async function validate(options: GlobalOptions, name: string): Promise<number> {
  const validation = await (await apiOf(options)).validate(name);
  print(options, validation, () => [
    ...findingLines(name, validation),
    ...(validation.valid ? [`${name}: ${styled('green', 'valid')}`] : []),
  ]);
  return validation.valid ? 0 : 1;
}

export async function publish(options: Guarded, target: string): Promise<void> {
  const api = await apiOf(options);
  const isFile = /[/\\]|\.(ya?ml|json)$/i.test(target) || existsSync(target);
  const saved = isFile ? await saveFile(api, target, options.ifMatch) : undefined;
  const published = await api
    .publish(saved?.name ?? target, { if_match: saved?.revision ?? options.ifMatch })
    .catch((error: unknown) => {
      throw Object.assign(error as Error, { file: target });
    });
  const pins = Object.entries(published.pins).map(([name, version]) => `${name} v${version}`);
  print(options, published, () => [
    ...(saved ? findingLines(target, saved) : []),
    `Published ${published.name} as version ${published.version}${pins.length > 0 ? `, with ${someOf(pins)}` : ''}.`,
  ]);
}

export async function dryRun(
  options: GlobalOptions & { artifact?: string; at?: number },
  name: string,
  from: string,
  transition?: string,
): Promise<number> {
  const artifact = options.artifact === undefined ? undefined : await objectArgument('--artifact', options.artifact);
  const request = { from, transition, artifact: artifact as Artifact | undefined, version: options.at };
  const result = await (await apiOf(options)).dryRun(name, request);
  const { allowed, edge, needs_approval, problems } = result;
  print(options, result, () =>
    allowed && edge
      ? [plain(`${from} goes to ${edge.to} on ${edge.transition}${needs_approval ? ', once approved' : ''}.`)]
      : problems.map((problem) => `${styled('red', 'refused')}: ${plain(describeProblem(problem))}`),
  );
  return allowed ? 0 : 1;
}

export async function versions(options: GlobalOptions & { limit: number }, name: string): Promise<void> {
  const page = await (await apiOf(options)).versions(name, { limit: options.limit });
  printList(
    options,
    page,
    {
      VERSION: (one) => one.version,
      BY: (one) => one.published_by,
      PUBLISHED: (one) => one.published_at,
    },
    'No versions.',
  );
}

const changeLines = ({ part, id, change, before, after }: Change): string[] => [
  plain(`${part} ${id}: ${change}`),
  ...(before === null ? [] : [styled('red', plain(`  - ${JSON.stringify(before)}`))]),
  ...(after === null ? [] : [styled('green', plain(`  + ${JSON.stringify(after)}`))]),
];

export async function compare(options: GlobalOptions, name: string, from?: string, to?: string): Promise<void> {
  const comparison = await (await apiOf(options)).compare(name, { from: versionFrom(from), to: versionFrom(to) });
  const { changes } = comparison;
  print(options, comparison, () => (changes.length === 0 ? ['No differences.'] : changes.flatMap(changeLines)));
}

export async function references(options: GlobalOptions, name: string, version?: string): Promise<void> {
  const report = await (await apiOf(options)).staleReferences(name, versionFrom(version));
  const rows = report.items.map((one) =>
    [one.automation, one.status, one.pinned_version ?? '', one.latest_version ?? '', someOf(one.nodes)].map(String),
  );
  print(options, report, () => table(['AUTOMATION', 'STATUS', 'PINNED', 'LATEST', 'NODES'], rows));
}

const change =
  (action: 'refreshReferences' | 'archive' | 'restore') =>
  async (options: Guarded, name: string): Promise<void> => {
    const draft = await (await apiOf(options))[action](name, { if_match: options.ifMatch });
    print(options, draft, () => [`${name}: ${draft.status}, at revision ${draft.revision}`]);
  };

export const refresh = change('refreshReferences');
export const archive = change('archive');
export const restore = change('restore');
