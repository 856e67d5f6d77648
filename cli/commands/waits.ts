import { plain } from '../../core/visible.ts';
import type { Wait, WaitStatus } from '../../core/waits/wait.ts';
import { describeWait } from '../../core/waits/wording.ts';
import { commandLine, connect } from '../connection.ts';
import { printList } from '../lists.ts';
import { jsonLines, print } from '../output.ts';
import type { GlobalOptions } from '../output.ts';
import { jsonArgument } from '../values.ts';

interface Filters {
  status: WaitStatus | 'all';
  run?: string;
  goal?: string;
  key?: string;
  limit: number;
}

function waitLines(options: GlobalOptions, wait: Wait): string[] {
  const { id, status, kind, run_id, goal_id, step_id, timeout_at, on_timeout, schema, result } = wait;
  const resolving = commandLine(options, `resolve ${id}${schema ? ' --payload JSON' : ''}`);
  return [
    `${id}: ${status}`,
    `  ${step_id} of ${run_id ?? goal_id ?? ''}, since ${wait.started_at}, for ${plain(describeWait(wait))}`,
    ...(timeout_at ? [`  At ${timeout_at}: ${on_timeout}`] : []),
    ...(result ? jsonLines(result) : schema ? ['Its payload must match:', ...jsonLines(schema)] : []),
    ...(status === 'waiting' && kind === 'condition' ? [`Resolve it with: ${resolving}`] : []),
  ];
}

export async function show(options: GlobalOptions & Filters, id?: string): Promise<void> {
  const { waits } = await connect(options);
  if (id !== undefined) {
    const wait = await waits.get(id);
    print(options, wait, () => waitLines(options, wait));
    return;
  }
  const { status, run: run_id, goal: goal_id, key, limit } = options;
  const page = await waits.list({ status: status === 'all' ? undefined : status, run_id, goal_id, key, limit });
  printList(
    options,
    page,
    {
      WAIT: (wait) => wait.id,
      OF: (wait) => wait.run_id ?? wait.goal_id,
      STEP: (wait) => wait.step_id,
      STATUS: (wait) => wait.status,
      FOR: (wait) => describeWait(wait),
      TIMEOUT: (wait) => wait.timeout_at,
    },
    'No waits.',
  );
}

export async function resolve(options: GlobalOptions & { payload?: string }, id: string): Promise<void> {
  const payload = options.payload === undefined ? undefined : await jsonArgument('--payload', options.payload);
  const wait = await (await connect(options)).waits.resolve(id, { payload });
  print(options, wait, () => [`${wait.id}: ${wait.status}`]);
}
