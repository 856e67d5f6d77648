import type { Approval } from '../core/approvals/schema.ts';
import { describeAsker, describeOutcome, erasedNote, timeLeft, voteCount } from '../core/approvals/wording.ts';
import { describeSpend } from '../core/budgets/rules.ts';
import { plain } from '../core/visible.ts';
import { commandLine } from './connection.ts';
import { jsonLines, someOf, styled } from './output.ts';
import type { GlobalOptions } from './output.ts';

const SHORT_LINES = 24;
const SHORT_WIDTH = 400;

/** The author's words come first, and the exact arguments always follow. Unless `whole`, a cut is marked. */
export function approvalLines(options: GlobalOptions, approval: Approval, whole = true): string[] {
  const { id, title, summary, fields, tool, args, risk, reason, status, escalated_to, supersedes, item, spend } =
    approval;
  const row = (label: string, text: string): string => `  ${styled('dim', label.padEnd(9))} ${plain(text)}`;
  const all = args ? jsonLines(args) : [erasedNote(approval)];
  const shown = whole
    ? all
    : all.slice(0, SHORT_LINES).map((line) => (line.length > SHORT_WIDTH ? `${line.slice(0, SHORT_WIDTH)}…` : line));
  const isCut = shown.join('') !== all.join('');
  return [
    `${styled('bold', approval.source === 'uncertain_write' ? `Did this happen? ${plain(title)}` : plain(title))}  ${styled('dim', id)}`,
    ...(summary?.trimEnd().split('\n') ?? []).map((line) => `  > ${plain(line)}`),
    ...fields.map(({ label, value }) => `  > ${plain(label)}: ${plain(value)}`),
    row('asked by', describeAsker(approval)),
    ...(approval.step_id ? [row('step', `${approval.step_id}${item === null ? '' : `[${item}]`}`)] : []),
    row('why', `${reason.replace(/\.$/, '')}; risk is ${risk}`),
    ...(spend.tokens > 0 || spend.caps.length > 0 ? [row('spend', describeSpend(spend))] : []),
    ...(supersedes ? [row('edited', `the arguments differ from those of ${supersedes}; the title does not`)] : []),
    ...(status === 'pending' ? [row('who', someOf(approval.approvers))] : []),
    status === 'pending'
      ? row('votes', `${voteCount(approval)}; expires in ${timeLeft(approval, Date.now())}`)
      : row('outcome', describeOutcome(approval)),
    ...(escalated_to ? [row('escalated', escalated_to.join(', ') || 'yes')] : []),
    ...approval.delivery_failures.map(({ destination, error }) => row('unposted', `${destination}: ${error}`)),
    row('call', tool),
    ...shown.map((line) => `    ${line}`),
    ...(isCut
      ? [styled('yellow', `    The arguments are cut. See them whole: ${commandLine(options, `pending ${id}`)}`)]
      : []),
  ];
}

export function howToDecide(options: GlobalOptions, { id, source, choices }: Approval): string[] {
  if (source === 'question')
    return ['Answer with:', `  ${styled('cyan', commandLine(options, `approve ${id} --reason 'YOUR ANSWER'`))}`];
  const commands = choices.length > 0 ? choices.map((choice) => `approve ${id} --choice ${choice}`) : [`approve ${id}`];
  return [
    choices.length > 0 ? 'Answer with one of:' : 'Approve it with:',
    ...commands.map((words) => `  ${styled('cyan', commandLine(options, words))}`),
  ];
}
