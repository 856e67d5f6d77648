import { once } from 'node:events';
import { get } from 'node:http';
import { join } from 'node:path';
import { eventually } from '../../test/support/wait.ts';
import { inParallel } from '../measure.ts';
import { numbers, pick, random, spelt, words } from './scene.ts';
import type { Scene } from './scene.ts';
import type { Sheet } from './sheet.ts';

const refund = () => ({ tool: 'refund', args: { order: words(1), amount: Math.floor(random() * 50) } });

export async function timeTheGate({ admin, server, http, python, mcp, hook }: Scene, sheet: Sheet): Promise<void> {
  await sheet.time('Tool gate', {
    HTTP: () => http('POST /gate/tool-call', { body: refund(), member: 'coder' }),
    TypeScript: () => admin.gate.toolCall(refund()),
    Python: () => python(`t.gate.tool_call('refund', args=${JSON.stringify(refund().args)})`),
    MCP: () => mcp('docs.read_text_file', { path: join(server.folder, 'docs/note.txt') }),
    hook: () => hook('Read', { file_path: words(1) }),
  });
}

export async function rules(scene: Scene, sheet: Sheet): Promise<string> {
  const { admin, server, config, http } = scene;
  async function load(extra: object[]): Promise<void> {
    server.write('tollgate.yaml', { ...config, tools: [...extra, ...config.tools] });
    const place = `tools[${extra.length}]`;
    await eventually(async () => (await admin.gate.toolCall({ tool: 'Read' })).reason.includes(place));
  }
  for (const count of [100, 1000]) {
    sheet.at(`${spelt(count)} rules`);
    const ruleOf = (n: number) =>
      pick([
        { match: `service${n}.*`, effect: 'read' },
        { match: `*.delete_${n}`, deny: true },
        { match: `tool${n}`, effect: 'write', risk: 'high' },
        { match: 'refund', when: `args.order == 'blocked-${n}'`, deny: true },
      ]);
    await load(numbers(count).map(ruleOf));
    await timeTheGate(scene, sheet);
    const burst = () => inParallel(500, 32, () => http('POST /gate/tool-call', { body: refund(), member: 'coder' }));
    await sheet.time('500 calls, 32 at once', { HTTP: burst }, { samples: 3 });
    const steps = numbers(40).map((n) => ({ id: `write${n}`, tool: 'http.post', args: { url: scene.world.url } }));
    await sheet.time('Plan 40 steps', { HTTP: () => http('POST /plans', { body: { name: 'ruled', steps } }) });
    await sheet.time('List the tools', { HTTP: () => http('GET /tools') });
  }
  await load([]);
  return 'The rule that applies is the last. A quarter of the others name the same tool, and have a condition.';
}

export async function subscribers({ server, http }: Scene, sheet: Sheet): Promise<string> {
  const headers = { authorization: `Bearer ${await server.tokenOf('bo')}` };
  const streams = [];
  let onFrames: (count: number) => void;
  /** Resolves once every subscriber has had an event of each call. */
  async function broadcast(calls: number): Promise<void> {
    let due = calls * streams.length;
    const heard = new Promise<void>((resolve) => (onFrames = (count) => void ((due -= count) <= 0 && resolve())));
    await inParallel(calls, 16, () => http('POST /gate/tool-call', { body: refund() }));
    await heard;
  }
  for (const count of [100, 1000]) {
    sheet.at(`${spelt(count)} subscribers`);
    await inParallel(count - streams.length, 16, async () => {
      const type = pick(['gate.*', 'gate.allowed', 'gate.allowed,run.*']);
      const [stream] = await once(get(`${server.url}/events/stream?type=${type}`, { headers }), 'response');
      // Only the end of a frame that holds an event has a brace before its line break.
      streams.push(stream.setEncoding('utf8').on('data', (text) => onFrames?.(text.split('}\n').length - 1)));
    });
    await sheet.time('One event to all', { 'event stream': () => broadcast(1) });
    await sheet.time('200 events to all', { 'event stream': () => broadcast(200) }, { samples: 3 });
    const unheard = () => http('POST /approvals', { body: { title: words(3), args: {} } });
    await sheet.time('An event that none wants', { HTTP: unheard });
  }
  for (const stream of streams) stream.destroy();
  return 'From the request that causes an event until the last subscriber has it.';
}
