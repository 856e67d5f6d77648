import { call, say } from '../agents/desk.ts';
import { talk } from '../conversations/scene.ts';
import type { parlour } from '../conversations/scene.ts';
import { Telegram } from '../chat/stand-ins/telegram.ts';
import { call as callTool, mcpClient } from '../gate/agents.ts';
import { DONE, edges, LIST, publish } from '../goals/graphs.ts';
import { eventually } from '../support/wait.ts';

export const ADA = 1;

/** Fails once on a message that says "fragile", and quotes it, as a platform's error may. */
export class QuotingTelegram extends Telegram {
  readonly #quoted = new Set<string>();

  protected override answer(method: string, url: string, body: string): any {
    const [quote] = /fragile \w+/.exec(body) ?? [];
    if (!quote || this.#quoted.has(quote)) return super.answer(method, url, body);
    this.#quoted.add(quote);
    return { status: 502, body: { ok: false, error_code: 502, description: `Cannot send ${quote}` } };
  }
}

/** Sends a secret through every feature. Each is one word that names its way in, and ends with `round`. */
export async function plant(scene: ReturnType<typeof parlour>, chat: Telegram, round: number) {
  const { server, world, script, get, post } = scene;
  const { admin } = server;
  const secrets = new Set<string>();
  const x = (name: string): string => {
    secrets.add(`xq${name}${round}`);
    return `xq${name}${round}`;
  };
  const hook = (body: object) => server.request('POST', '/webhooks/orders', { body, token: 'the-webhook-secret' });

  async function runs() {
    world.on('/order', () => ({ customer: x('result') }));
    const approval = { title: x('title'), summary: x('summary') };
    const automation = {
      description: x('definition'),
      inputs: { card: { type: 'string' } },
      steps: [get('look', '/order'), post('pay', '/pay', { to: x('args') }, { approval, for_each: [x('item')] })],
      output: { said: x('output') },
    };
    const id = await server.run(automation, { card: x('input') });
    await scene.approve(await server.gate(id), {
      reason: x('reason'),
      args: { url: `${world.url}/pay`, json: x('edit') },
    });
    expect((await server.ended(id)).output).toEqual({ said: x('output') });

    const refused = await server.run({ steps: [post('pay', '/pay')] });
    await scene.reject(await server.gate(refused), x('rejection'));
    const { id: approval_id } = await server.gate(await server.run({ steps: [post('pay', '/pay')] }));
    await admin.grants.create({ approval_id, when: `args.url != "${x('condition')}"`, reason: x('grant') });
  }

  async function errors() {
    world.on('/broken', (_, response) => ((response.statusCode = 400), { error: x('error') }));
    expect(JSON.stringify(await scene.finish({ steps: [get('look', '/broken')] }))).toContain(x('error'));
    const text = `fragile ${x('failure')}`;
    await scene.finish({ steps: [{ id: 'tell', tool: 'chat.post', args: { text } }] });
    await eventually(() => chat.messages.some((message) => message.text.includes(text)));
  }

  async function agents() {
    const { prompt } = script(call(scene.pay('/pay', { to: x('proposal') })), say(x('answer')));
    const id = await server.run({
      steps: [{ id: 'work', agent: { prompt: `${prompt} ${x('prompt')}`, tools: ['http.post'] } }],
    });
    await scene.approve(await server.gate(id));
    expect((await server.ended(id)).status).toBe('succeeded');
  }

  async function gate() {
    const asked = { tool: 'http.post', args: { url: world.url, json: x('gate') }, wait: 0 };
    const headers = { 'idempotency-key': `gate-${round}` };
    expect((await server.request('POST', '/gate/tool-call', { body: asked, headers })).json.decision).toBe('pending');
    const agent = await mcpClient(server);
    await callTool(agent, 'http.post', { url: world.url, json: x('gateway') });
    await agent.close();
    const callback = { url: `${world.url}/${x('callback')}` };
    await admin.approvals.request({ title: x('question'), args: { about: x('external') }, callback });
  }

  async function webhooks() {
    const id = await server.run({
      concurrency: { key: x('concurrency') },
      triggers: [{ every: '30d', input: { from: x('trigger') } }],
      inputs: { from: { type: 'string', default: '' } },
      steps: [x('woken'), x('waitkey')].map((key, i) => ({
        id: `w${i}`,
        wait: { webhook: 'orders', key, timeout: '1d' },
      })),
    });
    await scene.stepReaches(id, 'w0', 'waiting');
    expect((await hook({ order: x('woken'), note: x('delivery') })).json.waits).toHaveLength(1);
    expect((await hook({ order: x('keptkey'), note: x('kept') })).json.kept).toBe(true);
    await eventually(async () => (await admin.waits.list({ key: x('waitkey') })).items[0]);
  }

  async function goals() {
    const work = { steps: [LIST], transition: 'on', artifact: { type: 'plan', value: { says: x('artifact') } } };
    const nodes = { work, hold: { wait: { webhook: 'orders', key: x('goalkey'), timeout: '1d' } }, done: DONE };
    const graph = edges(['work on hold', { artifact: { type: 'plan' } }], 'hold woken done');
    const orchestration = await publish(server, nodes, graph, { description: x('graph') });
    const { id } = await admin.goals.start({
      orchestration,
      objective: x('objective'),
      input: { for: x('goalinput') },
    });
    await admin.waits.resolve(await eventually(async () => (await admin.goals.get(id)).wait_id), {
      payload: { said: x('payload') },
    });
    await eventually(async () => (await admin.goals.get(id)).status === 'completed');
  }

  async function knowledge() {
    await admin.memory.add({ text: x('note'), title: x('notetitle'), origin: x('origin') });
    await admin.kb.collections.save(`kb${round}`, { title: x('collection') });
    await admin.kb.documents.save(`kb${round}`, 'a.md', { text: `The code is ${x('document')}.`, title: x('heading') });
    expect((await admin.memory.search({ query: x('note') })).items).toHaveLength(1);
    expect((await admin.kb.search({ query: x('document') })).items).toHaveLength(1);
  }

  async function imports() {
    const text = JSON.stringify({ event_id: `event-${round}`, event_type: 'noted', said: x('imported') });
    await admin.storage.import({ name: `${x('filename')}.jsonl`, text });
  }

  async function conversations() {
    await talk(chat, ADA, `${script(say(x('reply'))).prompt} ${x('message')}`, x('reply'), { direct: true });
    await admin.drafts.start(`Every weekday at 9, list ${x('draft')}`);
    const automation = { name: `planned-${round}`, steps: [LIST] };
    const { prompt } = script(say(JSON.stringify({ summary: x('plan'), automation })));
    expect((await admin.planner.wait((await admin.planner.start(`${prompt} ${x('brief')}`)).id)).status).toBe('ready');
  }

  await Promise.all(
    [runs, errors, agents, gate, webhooks, goals, knowledge, imports, conversations].map((feature) => feature()),
  );
  return {
    secrets: [...secrets],
    /** Ends the run that still waits, by its key. */
    wake: async () => (await hook({ order: x('waitkey') })).json.waits,
  };
}
