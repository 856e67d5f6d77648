import { isObject, parseJson } from '../../core/exact-json.ts';

type Fields = Record<string, unknown>;

/** `pass` is policy's allow. No person saw the call, so it must not lift a prompt that the harness would have shown. */
export type Ruling = 'pass' | 'allow' | 'deny';

export interface Harness {
  /** What to print. Undefined prints nothing. */
  answer(ruling: Ruling, reason: string): object | undefined;
  /** Under the project's folder, or the user's. */
  file: string;
  event: string;
  /** What the file needs besides `hooks`. */
  preamble?: Fields;
  entry(command: string, timeout: number): Fields;
  next_step: string;
}

const preToolUse = (permissionDecision: string, permissionDecisionReason: string): object => ({
  hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision, permissionDecisionReason },
});

// These two run the tool when a hook fails with any status but 2, as it does when Node or Tollgate has been moved.
const blocking = (command: string, timeout: number, more?: Fields): Fields => ({
  hooks: [{ type: 'command', command: `${command} || exit 2`, timeout, ...more }],
});

export const HARNESSES = {
  'claude-code': {
    answer: (ruling, reason) => (ruling === 'pass' ? undefined : preToolUse(ruling, reason)),
    file: '.claude/settings.json',
    event: 'PreToolUse',
    entry: (command, timeout) => blocking(command, timeout, { onFailure: 'block' }),
    next_step: 'Start Claude Code again.',
  },
  codex: {
    // Codex takes a bare `allow` for an error.
    answer: (ruling, reason) => (ruling === 'deny' ? preToolUse(ruling, reason) : undefined),
    file: '.codex/hooks.json',
    event: 'PreToolUse',
    entry: blocking,
    next_step: 'Start Codex again, and trust the hook in /hooks. Until then it does not run.',
  },
  cursor: {
    // Cursor takes silence for a failure.
    answer: (ruling, reason) =>
      ruling === 'deny' ? { permission: 'deny', user_message: reason, agent_message: reason } : { permission: 'allow' },
    file: '.cursor/hooks.json',
    event: 'preToolUse',
    preamble: { version: 1 },
    entry: (command, timeout) => ({ command, timeout, failClosed: true }),
    next_step: 'Start Cursor again.',
  },
} satisfies Record<string, Harness>;

export function harnessNamed(name: string): Harness {
  if (Object.hasOwn(HARNESSES, name)) return HARNESSES[name as keyof typeof HARNESSES];
  throw new Error(`There is no harness "${name}". Choose one of: ${Object.keys(HARNESSES).join(', ')}.`);
}

/** One reading for all of them, as Cursor also runs Claude Code's hooks. */
export function callIn(text: string): { tool: string; args: Fields; run_id?: string } {
  const input = jsonIn(text.replace(/^\uFEFF/, ''));
  if (!isObject(input)) throw new Error('The hook’s input is not a JSON object.');
  const { hook_event_name, tool_name, tool_input = {}, command, cwd, file_path } = input;
  const session = input.session_id ?? input.conversation_id;
  const run_id = typeof session === 'string' && session ? session : undefined;
  if (hook_event_name === 'beforeShellExecution') return { tool: 'Shell', args: { command, cwd }, run_id };
  if (hook_event_name === 'beforeReadFile') return { tool: 'Read', args: { file_path }, run_id };
  if (typeof tool_name !== 'string') throw new Error('The hook’s input names no tool.');
  const parsed = typeof tool_input === 'string' ? jsonIn(tool_input) : tool_input;
  return { tool: tool_name, args: isObject(parsed) ? parsed : { input: tool_input }, run_id };
}

export function jsonIn(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}
