import { execFile } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { promisify } from 'node:util';
import { Tollgate } from '../../sdk/typescript/index.ts';
import { eventually } from '../support/wait.ts';
import { agree } from '../tools/protected-server.ts';
import { BLOCKS, kindOf, nameOf, read } from './pages.ts';
import type { Reader } from './reader.ts';

/** What a page takes for granted. */
export interface Scene {
  config?: object;
  files?: Record<string, string>;
  /** The input of its automations, and the payload for each kind of wait. */
  input?: any;
  payloads?: Record<string, any>;
  /** What its prose says to do, before each command that has these words. */
  before?: Record<string, (reader: Reader) => unknown>;
  during?(command: string, running: { output: string }): unknown;
  /** Whether a command that never ends has done its work. */
  followed?(reader: Reader): unknown;
  /** Calls the shell function that a block defines. */
  call?: string;
  after?(reader: Reader): unknown;
}

const DIGEST = read('examples/starter/automations/digest.yaml');
const STARTER = { 'automations/digest.yaml': DIGEST, 'workspace/notes/release.md': '- [ ] Tag it\n' };
const LAUNCH = { 'workspace/plans/en.md': 'Plan', 'workspace/plans/de.md': 'Plan', 'workspace/status.txt': 'ready' };
const MCP_FOLDER = { 'docs/index.md': 'Hello' };

const prints = (pattern: RegExp) => (reader: Reader) => expect(reader.printed).toMatch(pattern);

const saveDigest = ({ client }: Reader) => client.automations.save('digest', DIGEST);

async function publish({ client }: Reader, name: string, definition: any) {
  await client.orchestrations.save(name, definition);
  await client.orchestrations.publish(name);
}

async function publishLaunch(reader: Reader) {
  const [launch, ...automations] = BLOCKS.filter(
    ({ page, language }) => nameOf(page) === 'orchestrations' && language === 'yaml',
  );
  expect(kindOf(launch)).toBe('orchestration');
  for (const block of automations) await reader.follow(block);
  await publish(reader, 'launch', launch.text);
}

async function start({ client }: Reader, step: object, more = {}) {
  await client.automations.save('scene', { name: 'scene', steps: [{ id: 'only', ...step }], ...more } as any);
  return (await client.runs.start('scene', {})).id;
}

const writeInDocs = (reader: Reader) => start(reader, { tool: 'file.write', args: { path: 'docs/a.md', text: 'A' } });

async function codingAgentAsks({ client, project }: Reader) {
  const coder = new Tollgate({ url: project.env.TOLLGATE_URL, token: (await client.tokens.create('coder')).token });
  const answer = await coder.gate.toolCall({ tool: 'Bash', args: { command: `jest --seed ${Date.now()}` }, wait: 0 });
  expect(answer.decision).toBe('pending');
}

export const SCENES: Record<string, Scene> = {
  README: { input: { order: '1001' } },
  agents: {
    input: { ticket: '1001' },
    before: {
      '--choice raise': (reader) =>
        start(reader, { agent: { prompt: 'Now draft a reply' } }, { budget: { max_cost: 0.0001 } }),
    },
  },
  api: { files: STARTER, before: { curl: saveDigest }, after: prints(/succeeded.*digest\.md/s) },
  audit: {
    before: { 'audit key': async (reader) => reader.helping(reader.client.runs.wait(await writeInDocs(reader))) },
  },
  cli: { files: STARTER },
  'coding-agent': {
    files: { 'home/my-project/README.md': '' },
    before: { pending: codingAgentAsks, reject: codingAgentAsks },
  },
  gate: { files: MCP_FOLDER, after: prints(/Paid 120 for A-1001.*"decision":"allow"/s) },
  goals: {
    files: LAUNCH,
    before: {
      'goal start': publishLaunch,
      async '--choice raise'(reader) {
        await publish(reader, 'late', {
          ...{ name: 'late', root: 'rest', policy: { deadline: '1s', max_hops: 20 } },
          nodes: { rest: { wait: { timer: '2d' } }, done: { terminal: 'complete' } },
          edges: [{ from: 'rest', transition: 'woken', to: 'done' }],
        });
        await reader.client.goals.start({ orchestration: 'late', objective: 'Pass the deadline' });
      },
    },
  },
  grants: { before: { 'grant create': writeInDocs } },
  knowledge: {
    files: { 'docs/it.md': '# IT security\n\nBackups are retained for 35 days in the Frankfurt region.\n' },
  },
  'mcp-logins': {
    async during(command, running) {
      if (command.includes('mcp login'))
        await fetch(await agree(await eventually(() => /http\S+authorize\S+/.exec(running.output)?.[0])));
    },
  },
  memory: {
    before: {
      'memory add': async ({ client, project }) =>
        (project.env.TOLLGATE_API_TOKEN = (await client.tokens.create('ada')).token),
    },
    after: prints(/ACME renews/),
  },
  monitoring: { after: prints(/tollgate_runs_open/) },
  orchestrations: { files: LAUNCH },
  python: {
    after: prints(/succeeded.*Paid 18 for A-17.*goal\.completed/s),
    files: { ...STARTER, ...LAUNCH },
    config: { tools: [{ match: 'billing.refund', effect: 'write' }] },
    before: {
      'example.py': (reader) =>
        Promise.all([
          saveDigest(reader),
          publishLaunch(reader),
          promisify(execFile)('node', ['scripts/python-env.js']),
        ]),
    },
  },
  relays: {
    files: {
      'dispatch.json': JSON.stringify({ approval_id: 'a1', actions: ['approve'], draft: { body: 'Pay 18' } }),
      'bin/sendmail': '#!/bin/sh\ncat\n',
    },
    call: 'ask dispatch.json',
    before: { sendmail: ({ project }) => chmodSync(`${project.folder}/bin/sendmail`, 0o755) },
    after({ printed, outside }) {
      expect(printed).toMatch(/Subject: Tollgate.*Pay 18.*\/cards\/a1/s);
      expect(outside.world.calls('/v2/enqueue')).toMatchObject([{ json: { dedup_key: 'a1' } }]);
    },
  },
  storage: {
    before: {
      'storage backup': async (reader) => (await reader.serve(), await writeInDocs(reader), reader.pending()),
      'storage restore': (reader) => reader.stop(),
      'storage reclaim': (reader) => reader.stop(),
      'events --type': (reader) => reader.serve(),
    },
    followed: ({ project }) => project.read('events.jsonl').includes('approval.requested'),
  },
  tools: {
    files: { ...MCP_FOLDER, 'payments.js': 'export const payments = { refund: (order, paid) => ({ order, paid }) };' },
    async after(reader) {
      const id = await start(reader, { tool: 'billing.refund', args: { order: 'A-17', amount: 18 } });
      expect((await reader.helping(reader.client.runs.wait(id))).steps[0].result).toEqual({ order: 'A-17', paid: 18 });
    },
  },
  waits: {
    config: { webhooks: { payments: { scheme: 'bearer', secret: 'x'.repeat(32), key: '${{ body.order }}' } } },
    payloads: { webhook: { type: 'paid' }, condition: { signed_by: 'Ada' } },
    before: {
      async '--choice ship'({ client }) {
        await client.runs.start('order', { input: { order: '1042' } });
        const timer = await eventually(async () => (await client.waits.list()).items[0]);
        await client.waits.resolve(timer.id, {});
      },
    },
  },
};
