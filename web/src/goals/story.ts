import type { Event } from '../../../sdk/typescript/index.ts';
import type { GoalProjection, NodeState } from '../../../sdk/typescript/goals.ts';
import type { Mark, Marks } from '../canvas/shapes.tsx';
import { toneOf } from '../ui/badge.tsx';
import type { Tone } from '../ui/badge.tsx';
import { count, formatSpend, sentence } from '../ui/text.tsx';

export const NODE_STATES: Record<NodeState, Mark> = {
  running: { tone: 'accent', text: 'Running' },
  waiting: { tone: 'waiting', text: 'Run waiting' },
  timer_wait: { tone: 'waiting', text: 'Timer running' },
  approval: { tone: 'waiting', text: 'Needs approval' },
  external_wait: { tone: 'waiting', text: 'Waiting outside' },
  paused: { tone: 'waiting', text: 'Paused' },
  completed: { tone: 'good', text: 'Completed' },
  failed: { tone: 'bad', text: 'Failed' },
  cancelled: { tone: 'quiet', text: 'Cancelled' },
};
export const NOT_STARTED: Mark = { tone: 'quiet', text: 'Not started', short: '', emphasis: 'faint' };

export function marksOf(ids: string[], { node: current, nodes, edges }: GoalProjection): Marks {
  const marks: Marks = { nodes: new Map(ids.map((id) => [id, NOT_STARTED])), edges: new Map() };
  for (const [id, { state, visits }] of Object.entries(nodes)) {
    const { tone, text } = NODE_STATES[state];
    const again = visits > 1 && { text: `${text}, visit ${visits}`, short: `${text} ×${visits}` };
    marks.nodes.set(id, { tone, text, ...again, emphasis: id === current ? 'strong' : undefined });
  }
  for (const [index, times] of Object.entries(edges))
    marks.edges.set(Number(index), {
      tone: 'good',
      text: `crossed ${count(times, 'time')}`,
      short: times > 1 ? `×${times}` : '',
    });
  return marks;
}

/** One line for an event. A type that has no words of its own is spelt out. */
export function tell({ type, data }: Event): { text: string; tone: Tone } {
  const { node, from, to, transition, status } = data as Record<string, string>;
  const [family = '', happening = ''] = type.split('.');
  const told: Record<string, [string, Tone] | undefined> = {
    'goal.entered': [`Entered ${node}`, 'accent'],
    'goal.returned': [`Returned to ${node}`, 'accent'],
    'goal.transitioned': [`Went from ${from} to ${to} on ${transition}`, 'good'],
    'goal.handoff_pending_approval': [`The way from ${from} to ${to} needs approval`, 'waiting'],
    'goal.handoff_decided': [`The way from ${from} to ${to} was ${status}`, toneOf(status ?? '')],
    'goal.awaiting_transition': [`No way on from ${node} was taken`, 'waiting'],
  };
  if (type === 'budget.spent') return { text: `Spent ${formatSpend(data as GoalProjection['spend'])}`, tone: 'quiet' };
  const [text, tone] = told[type] ?? [sentence(`${family}_${happening}`), toneOf(happening)];
  return { text, tone };
}
