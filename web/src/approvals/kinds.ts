import {
  Bot,
  CircleHelp,
  Coins,
  Globe,
  Hourglass,
  Lock,
  MessageCircleQuestion,
  Plug,
  Route,
  Terminal,
  Workflow,
} from 'lucide-react';
import type { LucideIcon } from 'lucide-react';
import type { ApprovalSource } from '../../../core/approvals/schema.ts';
import { isContainer } from '../../../core/exact-json.ts';
import type { Approval } from '../../../sdk/typescript/index.ts';

export const SOURCES: Record<ApprovalSource, { label: string; icon: LucideIcon }> = {
  step: { label: 'Step', icon: Workflow },
  agent_call: { label: 'Agent’s call', icon: Bot },
  question: { label: 'Question', icon: MessageCircleQuestion },
  budget: { label: 'Budget raise', icon: Coins },
  uncertain_write: { label: 'Uncertain write', icon: CircleHelp },
  wait: { label: 'Wait', icon: Hourglass },
  handoff: { label: 'Handoff', icon: Route },
  tool_gate: { label: 'Outside agent', icon: Terminal },
  gateway: { label: 'MCP gateway', icon: Plug },
  external: { label: 'Outside code', icon: Globe },
  blocked_capability: { label: 'Blocked capability', icon: Lock },
};

/** "Yes" is a whole answer to it. */
export const takesPlainYes = ({ source, choices }: Approval): boolean => choices.length === 0 && source !== 'question';

export const isGrantable = ({ source, risk, quorum }: Approval): boolean =>
  ['step', 'agent_call', 'tool_gate', 'gateway'].includes(source) && risk !== 'high' && quorum === 1;

export const hasVoted = ({ votes }: Approval, member: string): boolean => votes.some((vote) => vote.member === member);

const GIST_CHARACTERS = 200;

/** The first values among the arguments, which tell apart requests that share a title. */
export function gistOf(value: unknown): string {
  if (!isContainer(value)) return typeof value === 'string' ? value.slice(0, GIST_CHARACTERS) : JSON.stringify(value);
  let gist = '';
  for (const inner of Object.values(value)) {
    if (gist.length >= GIST_CHARACTERS) break;
    gist += `${gistOf(inner)} `;
  }
  return gist.trimEnd();
}
