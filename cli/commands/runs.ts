import type { TranscriptEntry } from '../../core/agents/schema.ts';
import { describeTotal } from '../../core/budgets/rules.ts';
import type { Run, RunQuery } from '../../core/runs/schema.ts';
import { plain } from '../../core/visible.ts';
import { everyItem } from '../../sdk/typescript/client.ts';
import { commandLine, connect } from '../connection.ts';
import { jsonLines, print, styled, table } from '../output.ts';
import type { GlobalOptions } from '../output.ts';

export function endingLines(options: GlobalOptions, { id, status, error, output, spend }: Run): string[] {
  const colour = status === 'succeeded' ? 'green' : error ? 'red' : 'yellow';
  return [
    `${id}: ${styled(colour, status)}`,
    ...(error ? [`  ${error.step ? `${error.step}: ` : ''}${plain(error.message)}`] : []),
    ...(spend.tokens > 0 ? [`  Spent ${describeTotal(spend)}`] : []),
    ...(status === 'failed'
      ? [
          `  Carry on from there with: ${commandLine(options, `retry ${id}`)}`,
          '  Add --latest once you have saved a corrected version, or --from-step STEP if a write was rolled back.',
        ]
      : []),
    ...(output === null ? [] : jsonLines(output)),
  ];
}

export async function show(options: GlobalOptions & Partial<RunQuery>, id?: string): Promise<void> {
  const client = await connect(options);
  if (id !== undefined) {
    const run = await client.runs.get(id);
    const rows = run.steps.map(({ id, tool, status, items, error, approval_id, wait_id, discarded }) => [
      discarded ? `${id} (before the retry)` : id,
      tool,
      items ? `${status} (${items.ended}/${items.total})` : status,
      status === 'waiting' ? (approval_id ?? wait_id ?? '') : (error ?? ''),
    ]);
    print(options, run, () => [...table(['STEP', 'TOOL', 'STATUS', ''], rows), '', ...endingLines(options, run)]);
    return;
  }
  const { status, automation, limit } = options;
  const page = await client.runs.list({ status, automation, limit });
  const rows = page.items.map((run) => [
    run.id,
    `${run.automation} v${run.version}`,
    run.status,
    run.requested_by,
    run.started_at,
  ]);
  print(options, page, () =>
    rows.length === 0
      ? ['No runs.']
      : [
          ...table(['RUN', 'AUTOMATION', 'STATUS', 'BY', 'STARTED'], rows),
          ...(page.next_cursor ? ['There are more. Raise --limit.'] : []),
        ],
  );
}

export async function transcript(
  options: GlobalOptions & { item?: number },
  id: string,
  step_id: string,
): Promise<void> {
  const client = await connect(options);
  const items: TranscriptEntry[] = [];
  for await (const entry of everyItem((cursor) => client.runs.transcript(id, step_id, { cursor, item: options.item })))
    items.push(entry);
  const linesOf = ({ index, kind, status, tool, args, text, error }: TranscriptEntry): string[] => [
    styled('bold', plain(`${index}. ${tool ?? kind}${status === 'succeeded' ? '' : ` (${status})`}`)),
    ...[...(args === undefined ? [] : jsonLines(args)), ...((text ?? error)?.split('\n') ?? [])].map(
      (line) => `   ${plain(line)}`,
    ),
  ];
  print(options, { items, next_cursor: null }, () =>
    items.length > 0 ? items.flatMap(linesOf) : [`${step_id} has no transcript.`],
  );
}

const control =
  (action: 'pause' | 'resume' | 'cancel') =>
  async (options: GlobalOptions, id: string): Promise<void> => {
    const run = await (await connect(options)).runs[action](id);
    print(options, run, () => [`${run.id}: ${run.status}`]);
  };

export const pause = control('pause');
export const resume = control('resume');
export const cancel = control('cancel');

export async function retry(
  options: GlobalOptions & { latest?: boolean; fromStep?: string },
  id: string,
): Promise<void> {
  const request = { version: options.latest ? ('latest' as const) : undefined, from_step: options.fromStep };
  const run = await (await connect(options)).runs.retry(id, request);
  print(options, run, () => [`${run.id}: ${run.status}, on version ${run.version}`]);
}
