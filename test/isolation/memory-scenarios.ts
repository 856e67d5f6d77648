import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { createInflatingPdf, createTextPdf } from '../support/pdf.ts';
import { measureTreeMemory } from '../support/processes.ts';
import { Server } from '../support/server.ts';
import { startWorld } from '../support/world.ts';

export const MEMORY_CAP_MB = 600;

/** They are children of the server, but not Tollgate's code. */
const OTHER_PROGRAMS = /mcp\.mjs|start-dev/;
const MB = 2 ** 20;
const resolveUrl = (path: string) => pathToFileURL(resolve(path));
const FUNCTIONS = `
import { defineTool, z } from '${resolveUrl('dist/sdk/typescript/index.js')}';
export const read = defineTool({ effect: 'read', input: z.object({ bytes: z.number() }), run: ({ bytes }) => 'a'.repeat(bytes) });`;
const MCP_SERVER = `
import { createInterface } from 'node:readline';
for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const result = {
    initialize: () => ({ protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 'a', version: '1' } }),
    'tools/list': () => ({ tools: [{ name: 'read', inputSchema: { type: 'object' } }] }),
    'tools/call': () => ({ content: [{ type: 'text', text: 'a'.repeat(params.arguments.bytes) }] }),
  }[method]?.();
  const response = result ? { result } : { error: { code: -32601, message: 'Unknown method' } };
  await new Promise((resolve) => process.stdout.write(JSON.stringify({ ...response, jsonrpc: '2.0', id }) + '\\n', resolve));
}`;

/** A server, and the inputs that would exhaust its memory. The memory test and the `buffers` benchmark share them. */
export async function startMemoryScenarios() {
  const world = await startWorld();
  const filler = Buffer.alloc(7 * MB, 'a');
  world.on('/read', ({ url }, response) => void response.end(filler.subarray(0, Number(url.split('=')[1]))));
  world.on('/v1/chat/completions', (_, response) => {
    const writeUntilFull = () => {
      while (!response.destroyed && response.write(filler.subarray(0, MB)));
    };
    response.setHeader('content-type', 'text/event-stream').on('drain', writeUntilFull).write('data: ');
    writeUntilFull();
  });
  const config = {
    http: { allow: [world.host] },
    functions: { team: { module: './functions.mjs' } },
    mcp: { stdio: { command: process.execPath, args: ['mcp.mjs'] } },
    models: { default: { provider: 'openai-compatible', base_url: `${world.url}/v1`, model: 'a' } },
    tools: [{ match: 'stdio.read', effect: 'read' }],
  };
  const server = await Server.start(config, {
    prepare(project) {
      project.write('functions.mjs', FUNCTIONS);
      project.write('mcp.mjs', MCP_SERVER);
      project.write('workspace/large.txt', filler);
    },
  });
  await server.request('PUT', '/kb/collections/docs', { body: {} });

  const run = async (automation: object) => {
    const id = await server.run(automation);
    // The list has no results in it, so polling it does not add to what is measured.
    const findEnded = async () =>
      (await server.admin.runs.list({ limit: 50 })).items.find((one) => one.id === id && one.ended_at);
    while (!(await findEnded())) await sleep(250);
    const { status, error } = await server.admin.runs.get(id);
    return error?.message ?? status;
  };
  const createRead = (bytes: number) => ({ tool: 'http.get', args: { url: `${world.url}/read?bytes=${bytes}` } });
  const runLoop = (step: object, length = 100) =>
    run({ steps: [{ id: 'a', for_each: Array.from({ length }, (_, index) => index), concurrency: 100, ...step }] });
  const runTogether = async (runs: Promise<string>[]) => [...new Set(await Promise.all(runs))].join(' | ');
  const upload = async (pdf: Buffer) => {
    const body = { base64: pdf.toString('base64') };
    const { status, json } = await server.request('PUT', '/kb/collections/docs/documents/a.pdf', { body });
    return status === 200 ? 'succeeded' : json.detail;
  };
  const callStdio = (bytes: number) =>
    run({ steps: [{ id: 'a', tool: 'stdio.read', args: { bytes }, retry: { attempts: 1 } }] });

  const scenarios = {
    'a loop of 100 HTTP reads of 7 MB, beside one of 100 reads of 100 KB': () =>
      runTogether([runLoop(createRead(7 * MB)), runLoop(createRead(100_000))]),
    'a loop of 100 file reads of 7 MB': () => runLoop({ tool: 'file.read', args: { path: 'large.txt' } }),
    'a loop of 100 function results of 7 MB': () => runLoop({ tool: 'team.read', args: { bytes: 7 * MB } }),
    'a 40 MB message from an MCP server, beside a small one': () => runTogether([callStdio(40 * MB), callStdio(10)]),
    'a loop of 100 MCP results of 7 MB': () => runLoop({ tool: 'stdio.read', args: { bytes: 7 * MB } }),
    'a model response with no end': () => run({ steps: [{ id: 'a', agent: { prompt: 'Hello' } }] }),
    '20 runs that each read 7 MB': () =>
      runTogether(Array.from({ length: 20 }, () => run({ steps: [{ id: 'a', ...createRead(7 * MB) }] }))),
    'an output that reads 12 results of 7 MB': () =>
      run({
        steps: Array.from({ length: 12 }, (_, index) => ({ id: `s${index}`, needs: [], ...createRead(7 * MB) })),
        output: '${{ size(steps) + size(steps.s0.text) }}',
      }),
    'a loop of 100 HTTP reads of 300 KB': () => runLoop(createRead(300_000)),
    'a 600 KB PDF that inflates to 600 MB': async () => upload(await createInflatingPdf()),
    'a PDF of 400 pages': async () => upload(await createTextPdf(400)),
  };

  /** Samples the server with its function and parser processes. Past the cap it kills the server, as a container would. */
  async function runUnderCap(name: keyof typeof scenarios, cap_mb = MEMORY_CAP_MB) {
    let peak_mb = 0;
    const sampler = setInterval(() => {
      peak_mb = Math.max(peak_mb, measureTreeMemory(server.process.child.pid, OTHER_PROGRAMS) / MB);
      if (peak_mb > cap_mb) server.process.child.kill('SIGKILL');
    }, 25);
    const killed = server.process.ended.then(() => `killed at ${Math.round(peak_mb)} MB`);
    const outcome = await Promise.race([
      scenarios[name]().catch((error) => (peak_mb > cap_mb ? killed : error.message)),
      killed,
    ]).finally(() => clearInterval(sampler));
    return { outcome, peak_mb: Math.round(peak_mb) };
  }

  const stop = async () => (world.close(), server.remove());
  return { names: Object.keys(scenarios) as (keyof typeof scenarios)[], server, runUnderCap, stop };
}
