// This runs before each of an agent's calls, so it loads as little as it can: no SDK, no fetch, no zod.
import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { canonical } from '../../core/exact-json.ts';
import type { GateAnswer } from '../../core/gate/schema.ts';
import { agentAccess } from '../agent-access.ts';
import { callIn, harnessNamed, jsonIn } from './harnesses.ts';
import type { Harness, Ruling } from './harnesses.ts';

// Importing a built-in module also loads all that it offers lazily.
const { createHash } = process.getBuiltinModule('node:crypto');
const { parseArgs } = process.getBuiltinModule('node:util');

const DEFAULT_WAIT_SECONDS = 25;
/** What the server has, beyond the wait, to answer in. */
const GRACE_SECONDS = 4;
const LONGEST_ANSWER = 1024 * 1024;
const OPTIONS = { url: { type: 'string' }, 'token-file': { type: 'string' }, wait: { type: 'string' } } as const;

/** Ends the process. Every harness runs the tool if its hook crashes or hangs, so every such end here is a denial. */
export async function runHook([name = '', ...flags]: string[]): Promise<void> {
  let harness: Harness | undefined;
  let hasEnded = false;
  function end(ruling: Ruling, reason: string, status = 0): void {
    if (hasEnded) return;
    hasEnded = true;
    process.exitCode = status;
    const answer = harness?.answer(ruling, reason);
    if (status !== 0) process.stderr.write(`${reason}\n`);
    process.stdout.write(answer ? `${JSON.stringify(answer)}\n` : '', () => process.exit());
  }
  const fail = (error: unknown): void =>
    end('deny', `Tollgate could not decide, so the call is denied. ${(error as Error).message}`, 2);
  process.on('uncaughtException', fail);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => fail(new Error('It was stopped.')));

  try {
    harness = harnessNamed(name);
    const { values } = parseArgs({ args: flags, options: OPTIONS });
    const wait = Number(values.wait ?? DEFAULT_WAIT_SECONDS);
    if (!(wait >= 0 && wait <= 600)) throw new Error('--wait takes seconds, up to 600.');
    setTimeout(() => fail(new Error('No answer came in time.')), (wait + GRACE_SECONDS) * 1000);

    const call = callIn(await textOf(process.stdin));
    const { url, headers } = agentAccess({ url: values.url, tokenFile: values['token-file'] });
    const { decision, reason, approval_id = '' } = await ask(url, headers, { ...call, agent: name, wait });
    if (decision === 'allow') end(approval_id ? 'allow' : 'pass', `Tollgate allows this: ${reason}`);
    else if (decision === 'deny') end('deny', `Tollgate denies this call: ${reason}`);
    else {
      const advice = 'Once a person approves it, make exactly the same call again. Do not work around it.';
      end('deny', `Tollgate is holding this call for approval, as ${approval_id}. ${advice}`);
    }
  } catch (error) {
    fail(error);
  }
}

async function ask(
  url: string,
  headers: object,
  body: { args: object; agent: string; wait: number },
): Promise<GateAnswer> {
  const { request } = url.startsWith('https:')
    ? process.getBuiltinModule('node:https')
    : process.getBuiltinModule('node:http');
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(`${url}/gate/tool-call`, { method: 'POST', headers: { ...headers, 'content-type': 'application/json' } })
      .on('response', resolve)
      .on('error', ({ message }) => reject(new Error(`It does not answer at ${url}: ${message}`)))
      .end(JSON.stringify(body));
  });
  const answer = jsonIn(await textOf(response, LONGEST_ANSWER)) as (Partial<GateAnswer> & { detail?: string }) | null;
  if (response.statusCode !== 200) throw new Error(answer?.detail ?? `${url} answered ${response.statusCode ?? 0}.`);

  const isAboutThisCall =
    answer?.args_hash === `sha256:${createHash('sha256').update(canonical(body.args)).digest('hex')}`;
  if (isAboutThisCall && ['allow', 'deny', 'pending'].includes(answer.decision ?? '')) return answer as GateAnswer;
  throw new Error(`What ${url} answered is not a decision on this call.`);
}

async function textOf(stream: Readable, limit = Infinity): Promise<string> {
  let text = '';
  for await (const chunk of stream.setEncoding('utf8')) {
    text += chunk as string;
    if (text.length > limit) throw new Error('The answer is far too long.');
  }
  return text;
}
