import type { AssistantModelMessage, ModelMessage, ToolResultPart } from 'ai';
import type { BudgetScope, Cap, Spend } from '../budgets/schema.ts';
import { asText } from '../expressions/template.ts';
import type { Json } from '../json.ts';
import type { Setback } from '../runs/schema.ts';
import type { StepKey, StepState } from '../runs/state.ts';

// An agent's journal is a numbered list of entries, each stored and moved like one item of a loop.
// So a call that a model proposes meets the very code that a tool step does.

export interface AgentState {
  /** How many entries the journal has. */
  length: number;
  /** Where this sitting began. Rework and retry continue the same journal. */
  from: number;
  turns: number;
  /** Replies in a row that could not be used. */
  repairs: number;
  stop?: { status: Setback; error: string };
}

export interface ReplyEntry {
  kind: 'reply';
  /** A stream broke, so the model is asked without one. */
  is_plain?: boolean;
  /** A reply was cut short by what the budget allowed, so the next needs room for a whole one. */
  needs_room?: boolean;
  /** Held against the budget while the call is under way. */
  held?: Spend & { input_tokens: number; output_tokens: number; keys: string[] };
  spend?: Spend;
  raises_asked?: number;
  raising?: { key: string; scope: BudgetScope; proposal: Cap };
}

export interface CallEntry {
  kind: 'call';
  /** The model's own id and name for the call. */
  call_id: string;
  name: string;
  tool: string;
  /** Of the arguments as proposed. */
  args_hash: string;
  /** An earlier identical call, whose answer stands. */
  same_as?: number;
}

export type Entry = { kind: 'prompt' } | ReplyEntry | CallEntry;

export interface ProposedCall {
  call_id: string;
  name: string;
  input: Json;
  /** Why its arguments could not be read. */
  error?: string;
}

export interface Reply {
  /** Goes back to the model unchanged, as providers sign their reasoning. */
  content: AssistantModelMessage['content'];
  text: string;
  calls: ProposedCall[];
  finish: 'complete' | 'cut_off' | 'refused';
  /** Some servers report none. */
  usage?: { input: number; output: number };
}

export interface JournalRecord {
  state: StepState;
  args?: Json;
  result?: Json;
}

export const journalOf = ({ step_id, item }: StepKey): string => `${step_id}#${item}`;

/** The step or item that a journal's entry belongs to. Anything else belongs to itself. */
export function ownerOf(key: StepKey): StepKey {
  const [step_id = '', item] = key.step_id.split('#');
  return { step_id, item: item === undefined ? key.item : Number(item) };
}

export const replyIn = ({ state, result }: JournalRecord): Reply | undefined =>
  state.entry?.kind === 'reply' && state.status === 'succeeded' ? (result as unknown as Reply) : undefined;

/** Longer results would fill a model's context. Later steps are not affected. */
const RESULT_CHARACTERS = 200_000;

/** What the model is told of a call. */
export function answerTo({ state, args, result = null }: JournalRecord): string {
  const edit = state.edited ? `A person changed the arguments to ${JSON.stringify(args)}. ` : '';
  if (state.status === 'cancelled') return state.error ?? 'The run was stopped, and the call was not made.';
  if (state.status === 'failed') return `${edit}The call failed. ${state.error ?? ''}`;
  if (state.status !== 'succeeded') return `${edit}The call was not made. ${state.error ?? ''}`;
  const whole = asText(result);
  const rest = whole.length - RESULT_CHARACTERS;
  const text =
    rest > 0
      ? `${whole.slice(0, RESULT_CHARACTERS).replace(/\p{Cs}$/u, '')}\n[${rest} more characters are cut.]`
      : whole;
  return edit ? `${edit}With those, the result is:\n${text}` : text;
}

export const REPEATED = 'You made this exact call before, so it was not made again. Its answer stands: ';

export function messagesOf(journal: JournalRecord[]): ModelMessage[] {
  return journal.flatMap((record): ModelMessage[] => {
    const { entry } = record.state;
    if (entry?.kind === 'prompt') return [{ role: 'user', content: record.result as string }];
    if (entry?.kind !== 'call') {
      const reply = replyIn(record);
      // A cut-off reply may hold half a call, and providers refuse an empty one.
      return reply?.finish === 'complete' && reply.content.length > 0
        ? [{ role: 'assistant', content: reply.content }]
        : [];
    }
    const first = journal[entry.same_as ?? -1];
    const answered = first ?? record;
    const type = answered.state.status === 'succeeded' ? 'text' : 'error-text';
    const output = { type, value: (first ? REPEATED : '') + answerTo(answered) } as const;
    const part: ToolResultPart = { type: 'tool-result', toolCallId: entry.call_id, toolName: entry.name, output };
    return [{ role: 'tool', content: [part] }];
  });
}

/** Providers wrap tools in instructions of their own. */
const PREAMBLE_TOKENS = 600;
const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** At least the tokens of the next request: those last reported, and one for each byte since, as no token is shorter. */
export function inputBound(journal: JournalRecord[], messages: ModelMessage[], setting: unknown): number {
  const last = journal.map(replyIn).findLast((reply) => reply?.finish === 'complete');
  const at = messages.findLastIndex(({ content }) => content === last?.content);
  if (!last?.usage || at < 0) return PREAMBLE_TOKENS + bytesOf([setting, messages]);
  return last.usage.input + last.usage.output + bytesOf(messages.slice(at + 1));
}
