import { createInterface } from 'node:readline/promises';
import { isEditable } from '../core/approvals/wording.ts';
import type { Approval, Decision } from '../core/approvals/schema.ts';
import { withChanges } from './values.ts';

/** Asks the person at the terminal. Undefined means that they leave it to someone else, or that `signal` fired. */
export async function askForDecision(approval: Approval, signal: AbortSignal): Promise<Decision | undefined> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  terminal.on('SIGINT', () => {
    terminal.close();
    process.kill(process.pid, 'SIGINT');
  });
  // Ctrl-D closes the terminal, and would leave the question open for ever.
  const closed = new AbortController();
  terminal.on('close', () => {
    closed.abort();
  });
  const either = AbortSignal.any([signal, closed.signal]);
  const ask = async (question: string): Promise<string> =>
    (await terminal.question(`${question} `, { signal: either })).trim();

  const { source, choices, decisions, args } = approval;
  const answers: Record<string, () => Decision | undefined | Promise<Decision>> = {};
  for (const choice of choices) answers[choice] = () => ({ decision: 'approve', choice });
  if (source === 'question') answers.answer = async () => ({ decision: 'approve', reason: await ask('Your answer:') });
  else if (choices.length === 0) answers.approve = () => ({ decision: 'approve' });
  if (choices.length === 0 || source === 'wait')
    answers.reject = async () => ({ decision: 'reject', reason: (await ask('Reason (optional):')) || undefined });
  if (isEditable(approval))
    answers.edit = async () => ({
      decision: 'approve',
      args: withChanges(args ?? {}, [await ask('Change, as path=value:')]),
    });
  if (decisions.includes('rework'))
    answers['send back'] = async () => ({ decision: 'rework', reason: await ask('What should change?') });
  answers.wait = () => undefined;
  const names = Object.keys(answers);
  try {
    for (;;) {
      const typed = (
        await ask(`${names.map((name) => `[${name.charAt(0)}]${name.slice(1)}`).join(', ')}?`)
      ).toLowerCase();
      // An author's choices may begin alike, and a guess could pick the wrong one.
      const fitting = names.filter((name) => name.toLowerCase().startsWith(typed));
      const name = fitting.length === 1 ? fitting[0] : fitting.find((one) => one.toLowerCase() === typed);
      if (name) return await answers[name]?.();
    }
  } catch (error) {
    if ((error as Error).name === 'AbortError') return undefined;
    throw error;
  } finally {
    terminal.close();
  }
}
