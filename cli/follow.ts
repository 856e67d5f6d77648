import type { Event } from '../core/audit/events.ts';
import type { Run } from '../core/runs/schema.ts';
import type { Tollgate } from '../sdk/typescript/client.ts';
import { approvalLines, howToDecide } from './approval-view.ts';
import { faultLines, faultOf, say, styled } from './output.ts';
import type { GlobalOptions } from './output.ts';
import { askForDecision } from './prompt.ts';

const MARKS: Record<string, string> = {
  succeeded: styled('green', '✓'),
  skipped: '-',
  running: '…',
  retrying: styled('yellow', '↻'),
  pending: '↺',
};

function progressLine({ type, actor, data }: Event): string | undefined {
  const [family, what = ''] = type.split('.');
  const { step_id, item, attempts, tool } = data as {
    step_id: string;
    tool?: string;
    item?: number;
    attempts?: number;
  };
  if (family === 'run')
    return ['paused', 'resumed', 'retried'].includes(what) ? `  ${what} by ${actor ?? ''}` : undefined;
  if (family === 'approval')
    return what === 'requested'
      ? undefined
      : `  ${styled('cyan', '•')} ${step_id}: ${what}${actor ? ` by ${actor}` : ''}`;
  if (type === 'wait.started' && data.kind !== 'approval') return `  … ${step_id} waits: ${data.wait_id as string}`;
  const isShown =
    family === 'step' ? what !== 'waiting' : family === 'call' && !['pending', 'running', 'waiting'].includes(what);
  if (!isShown) return undefined;
  const note =
    what === 'retrying' ? ` will be tried again (try ${attempts} failed)` : what === 'succeeded' ? '' : ` ${what}`;
  return `  ${MARKS[what] ?? styled('red', '✗')} ${step_id}${item === undefined ? '' : `[${item}]`}${family === 'call' ? ` → ${tool ?? ''}` : ''}${note}`;
}

/** Prints each step as it ends. At a gate it asks the person at the terminal, until someone decides, here or elsewhere. */
export async function followRun(options: GlobalOptions, client: Tollgate, run_id: string): Promise<Run> {
  const interactive = process.stdin.isTTY && process.stderr.isTTY;
  const settled = new Map<string, AbortController>();
  let gates = Promise.resolve();
  // Progress would write over an open question, so it waits here.
  let held: string[] | undefined;

  async function attend(id: string, signal: AbortSignal): Promise<void> {
    const approval = await client.approvals.get(id);
    if (approval.status !== 'pending') return;
    say(options, '', ...approvalLines(options, approval), '');
    const { member } = await client.me();
    let mayAnswer =
      interactive && approval.approvers.includes(member) && !approval.votes.some((vote) => vote.member === member);
    held = [];
    while (mayAnswer && !signal.aborted) {
      try {
        const decision = await askForDecision(approval, signal);
        if (decision && (await client.approvals.decide(id, decision)).status !== 'pending') return;
        mayAnswer = false;
      } catch (error) {
        say(options, ...faultLines(faultOf(error)));
      }
    }
    if (!signal.aborted) say(options, ...howToDecide(options, approval), '');
  }

  const run = await client.runs.wait(run_id, {
    onEvent(event) {
      const { type, approval_id = '' } = event;
      const line = progressLine(event);
      if (line && held) held.push(line);
      else if (line) say(options, line);

      if (type === 'approval.requested') {
        const controller = new AbortController();
        settled.set(approval_id, controller);
        gates = gates
          .then(() => attend(approval_id, controller.signal))
          .catch((error: unknown) => {
            say(options, ...faultLines(faultOf(error)));
          })
          .finally(() => {
            if (held?.length) say(options, ...held);
            held = undefined;
          });
      } else if (type.startsWith('approval.') && 'decision' in event.data) settled.get(approval_id)?.abort();
    },
  });
  await gates;
  return run;
}
