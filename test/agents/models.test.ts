import { withTemporal } from '../durability/scene.ts';
import { eventually } from '../support/wait.ts';
import { call, desk, PRICE, say } from './desk.ts';

const s = desk((world) => ({
  models: {
    hosted: {
      provider: 'openai',
      model: 'large',
      base_url: `${world.url}/v1`,
      api_key: 'the-hosted-key',
      price: PRICE,
    },
    unpriced: { provider: 'openai-compatible', model: 'local', base_url: `${world.url}/v1` },
  },
}));
const textIn = (value: any): string =>
  ArrayBuffer.isView(value)
    ? Buffer.from(value as Uint8Array).toString()
    : value && typeof value === 'object'
      ? Object.values(value).map(textIn).join()
      : String(value);
const QUICKLY = { retry: { delay: '10ms' } };
const refusal = (status: number, type: string, more = {}) => ({
  status,
  error: { type, code: type, message: `No: ${type}` },
  ...more,
});

describe.each(['default', 'claude'])('with the model %s', (model) => {
  it('tries again after an overload and a rate limit, and pays for neither', async () => {
    const script = s.script([refusal(529, 'overloaded_error'), refusal(429, 'rate_limit_error'), say('Here.')]);
    expect(await s.finish({ steps: [script.step({ model }, QUICKLY)] })).toMatchObject({
      status: 'succeeded',
      spend: { tokens: 110 },
    });
  });

  it.each([
    [429, model === 'claude' ? 'enforced_spend_limit_reached' : 'insufficient_quota'],
    [400, 'invalid_request_error'],
  ])('does not try again after %d %s', async (status, type) => {
    const script = s.script([refusal(status, type)]);
    const run = await s.finish({ steps: [script.step({ model }, QUICKLY)] });
    expect([run.error.message, script.requests.length]).toEqual([
      expect.stringContaining(`answered ${status}: No: ${type}`),
      1,
    ]);
  });

  it('asks once more without a stream when one breaks, and runs none of its calls twice', async () => {
    const path = `/broken-${model}`;
    const pay = call(s.pay(path, { note: 'long enough to be sent in many pieces' }));
    const script = s.script([pay, pay, say('.'), say('.')], { truncateAfterChunks: 4, chunkSize: 5, latency: 5 });
    const run = await s.finish({ steps: [script.step({ model }, { skip_approval: true })] });
    expect(script.requests.slice(0, 2).map(({ stream }) => Boolean(stream))).toEqual([true, false]);
    expect([run.status, s.sent(path).length]).toEqual(['succeeded', 1]);
  });

  it('never runs the call of a reply that was cut off, even one that reads as whole', async () => {
    const script = s.script([{ ...call(s.pay('/cut', { amount: 5 })), finishReason: 'length' }, say('Shorter.')]);
    const run = await s.finish({ steps: [script.step({ model }, { skip_approval: true })] });
    expect([run.steps[0].result, s.sent('/cut')]).toEqual([{ text: 'Shorter.' }, []]);
    expect(JSON.stringify(script.requests[1].messages)).toContain('cut off');
  });

  it('holds the answer to the output schema, and lets the model repair it', async () => {
    const output = { type: 'object', required: ['n'], properties: { n: { type: 'integer' } } };
    const repaired = s.script([say('Sure!'), say('{"n":"7"}'), say('```json\n{"n":7}\n```')]);
    expect((await s.finish({ steps: [repaired.step({ model, output })] })).steps[0].result).toEqual({ json: { n: 7 } });
    const hopeless = s.script([say('{}')]);
    expect((await s.finish({ steps: [hopeless.step({ model, output })] })).error.message).toContain(
      'n: This is required',
    );
  });
});

it('speaks to OpenAI in its own words, follows no redirect, and hides an echoed key', async () => {
  s.world.on('/v1/chat/completions', ({ headers }, response) => {
    response
      .writeHead(307, { location: `${s.world.url}/elsewhere` })
      .end(JSON.stringify({ error: { message: headers.authorization } }));
  });
  const run = await s.finish({ steps: [{ id: 'work', agent: { prompt: 'Hello', model: 'hosted' } }] });
  expect(run.error.message).toBe("The model's server answered 307: Bearer [hidden]");
  expect(s.world.calls('/v1/chat/completions').at(-1).json).toMatchObject({
    model: 'large',
    max_completion_tokens: 4096,
  });
  expect(s.world.calls('/elsewhere')).toEqual([]);
});

it('stops a model call when its run is cancelled', async () => {
  let isClosed = false;
  s.world.on('/v1/chat/completions', (_, response) => void response.on('close', () => (isClosed = true)));
  const before = s.world.requests.length;
  const run = await s.server.run({ steps: [{ id: 'work', agent: { prompt: 'Hello', model: 'unpriced' } }] });
  await eventually(() => s.world.requests.length > before);
  await s.server.admin.runs.cancel(run);
  await eventually(() => isClosed);
  await s.stepReaches(run, 'work', 'cancelled');
});

it('reports every mistake in an agent step when it is saved', async () => {
  const steps = [
    {
      id: 'a',
      agent: { prompt: '${{ steps.nope.text }}', model: 'defualt', tools: ['http.gte'], output: { type: 'thing' } },
    },
    { id: 'b', agent: { prompt: 'Hi', model: 'unpriced', budget: { max_cost: 1 } }, args: {} },
    { id: 'c', tool: 'file.list', agent: { prompt: 'Hi' } },
  ];
  const { json } = await s.server.request('PUT', '/automations/faulty', { body: { steps } });
  expect(
    json.problems.map(({ path, message, suggestion = '' }) => `${path.join('.')} ${message} ${suggestion}`).sort(),
  ).toEqual([
    expect.stringMatching(/^steps.0.agent.model .*Did you mean "default"/),
    expect.stringMatching(/^steps.0.agent.output .*not a valid JSON Schema/),
    expect.stringMatching(/^steps.0.agent.prompt Unknown step/),
    expect.stringMatching(/^steps.0.agent.tools.0 .*Did you mean "http.get"/),
    expect.stringMatching(/^steps.1.agent.model .*has no price/),
    expect.stringMatching(/^steps.1.args .*takes no/),
    expect.stringMatching(/^steps.2.agent .*only one of/),
  ]);
});

it('keeps Temporal’s history small, and free of the transcript, over 300 turns and 800 KB', async () => {
  s.server.write('workspace/page.txt', 'lorem ipsum '.repeat(230));
  const script = s.script([
    ...Array(300).fill(call(['file_read', { path: 'page.txt' }])),
    call(s.pay('/long', {})),
    say('Done.'),
  ]);
  const run = await s.server.run({ steps: [script.step({ tools: ['file.read', 'http.post'], max_turns: 400 })] });
  await eventually(() => script.requests.length > 300, 150_000);
  await s.approve(await s.server.gate(run));
  expect((await s.server.ended(run)).status).toBe('succeeded');
  expect([script.requests.length, script.told().join('').length > 800_000]).toEqual([302, true]);

  const history = await withTemporal(s.server, (client) => client.workflow.getHandle(run).fetchHistory());
  const stored = textIn(history);
  expect(stored).toContain('wake_in_ms');
  expect(stored).not.toContain('lorem');
  expect(history.events.length).toBeLessThan(2500);
}, 200_000);
