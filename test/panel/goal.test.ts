import { LLMock } from '@copilotkit/aimock';
import type { Page } from 'playwright-core';
import { eventually } from '../support/wait.ts';
import { button, expectAccessible, journeys, panelStage, PHONE, sees } from './browser.ts';
import { field, LAUNCH, node, nodeSays } from './studio-fixtures.ts';

/** Runs in the page. While `isDeaf` is set, events are lost on their way in, as behind a faulty proxy. */
function lossyStream(): void {
  const send = fetch;
  const lossy = () =>
    new TransformStream({ transform: (chunk, next) => void (globalThis.isDeaf || next.enqueue(chunk)) });
  globalThis.fetch = async (...request) => {
    const response = await send(...request);
    return response.url.includes('/events/stream')
      ? new Response(response.body.pipeThrough(lossy()), response)
      : response;
  };
}

journeys('a live goal', () => {
  const model = new LLMock({ port: 0 });
  const at = panelStage(async () => {
    model.addFixture({
      match: { predicate: () => true },
      response: { content: 'Ship it', usage: { prompt_tokens: 1000, completion_tokens: 100 } },
    } as any);
    await model.start();
    return {
      members: { ada: { role: 'operator' }, vera: { role: 'viewer' } },
      models: {
        default: {
          provider: 'openai-compatible',
          base_url: `${model.url}/v1`,
          model: 'small',
          price: { input: 3, output: 15 },
        },
      },
    };
  });
  afterAll(() => model.stop());

  const status = (page: Page, text: string) =>
    page.getByRole('status', { name: 'Status' }).getByText(text, { exact: true }).waitFor();
  async function confirm(page: Page, opener: string, submit: string): Promise<void> {
    await button(page, opener).first().click();
    await button(page.getByRole('dialog'), submit).click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
  }
  async function start(orchestration: string): Promise<string> {
    return (await (await at.server.as('ada')).goals.start({ orchestration, objective: `Try ${orchestration}` })).id;
  }
  async function resolve(id: string): Promise<void> {
    const { wait_id } = await at.server.admin.goals.get(id);
    await at.server.admin.waits.resolve(wait_id);
    await eventually(async () => (await at.server.admin.goals.get(id)).wait_id !== wait_id);
  }

  beforeAll(async () => {
    const { automations, orchestrations } = at.server.admin;
    const think = { id: 'think', agent: { prompt: 'Plan' } };
    const definitions = {
      'plan-launch': {
        inputs: { product: { type: 'string' } },
        steps: [think],
        artifact: { type: 'plan', value: { text: '${{ input.product }}: ${{ steps.think.text }}' } },
      },
      'build-launch': { steps: [at.get('compile', '/compile'), think], transition: 'built' },
      announce: { steps: [at.get('look', '/look')] },
      shaky: { steps: [at.get('look', '/shaky')], transition: 'unheard_of' },
    };
    const hold = { wait: { condition: 'go', timeout: '1d' } };
    const done = { terminal: 'complete' };
    const graphs = {
      launch: LAUNCH,
      relay: {
        root: 'a',
        nodes: { a: hold, b: hold, c: hold, done },
        edges: ['a b', 'b c', 'c done'].map((ends) => ({ from: ends[0], transition: 'woken', to: ends.slice(2) })),
      },
      shaky: {
        root: 'work',
        nodes: { work: { automation: 'shaky' }, hold, done },
        edges: [
          { from: 'work', transition: 'on', to: 'hold' },
          { from: 'hold', transition: 'woken', to: 'done' },
        ],
      },
    };
    for (const [name, definition] of Object.entries(definitions)) await automations.save(name, definition as any);
    for (const [name, graph] of Object.entries(graphs)) {
      await orchestrations.save(name, graph as any);
      await orchestrations.publish(name);
    }
  });

  it('is started, watched, decided and resolved on its graph, and then replayed', async () => {
    const release = at.hold('/compile');
    const page = await at.open('ada', '/goals');
    await sees(page, 'No goals yet');
    await button(page, 'Start a goal').click();
    await field(page, 'Objective').fill('Launch the kettle in spring');
    await field(page, 'product').fill('Kettle');
    await expectAccessible(page, 'goal-start');
    await button(page, 'Start the goal').click();

    await nodeSays(page, 'plan', 'Needs approval');
    await nodeSays(page, 'build', 'Not started');
    await button(page, 'Decide').click();
    await sees(page, 'Kettle: Ship it');
    await expectAccessible(page, 'goal-decide');
    await button(page, 'Approve').click();
    await sees(page, 'Approved by ada');
    await button(page, 'Close').click();
    await nodeSays(page, 'build', 'Running');
    await node(page, 'build').click();
    await sees(page.getByRole('list', { name: 'Steps' }), 'compile');
    await expectAccessible(page, 'goal-run');
    release();
    await nodeSays(page, 'legal', 'Waiting outside');
    await button(page, 'Overview').click();
    await page.getByRole('img', { name: 'Spend over time: 2,200 tokens' }).waitFor();
    await sees(page, '2,200 of 5,000');
    await expectAccessible(page, 'goal');

    await field(page, 'Moment').press('Home');
    await status(page, 'Replay');
    await nodeSays(page, 'plan', 'Not started');
    await page.getByRole('img', { name: 'Spend over time: 0 tokens' }).waitFor();
    expect(await button(page, /Resolve|Pause|Cancel/).count()).toBe(0);
    await button(page, 'Events').click();
    await button(page, /^The way from plan to build needs approval/).click();
    await nodeSays(page, 'plan', 'Needs approval');
    await nodeSays(page, 'legal', 'Not started');
    await expectAccessible(page, 'goal-replay');
    await button(page, 'Play the replay').click();
    await nodeSays(page, 'plan', 'Completed');
    await button(page, 'Now').click();

    await button(page, 'Overview').click();
    await confirm(page, 'Resolve', 'Resolve');
    await status(page, 'Completed');
    await nodeSays(page, 'done', 'Completed');
    await nodeSays(page, 'abandoned', 'Not started');
    await page.locator('.edge-label', { hasText: 'planned' }).click();
    await sees(page, 'Kettle: Ship it');
    await expectAccessible(page, 'goal-handoff');
    await page.getByRole('link', { name: 'Goals' }).last().click();
    await sees(page.getByRole('table'), 'Completed');
    await expectAccessible(page, 'goals');
  });

  it('is recovered, paused, resumed and cancelled from a phone, by those who may', async () => {
    at.answer('/shaky', 400);
    const id = await start('shaky');
    const viewer = await at.open('vera', `/goals/${id}`);
    await sees(viewer, 'Not yours to do');
    expect(await button(viewer, /Retry|Rerun/).count()).toBe(0);
    await viewer.close();

    const page = await at.open('ada', `/goals/${id}`, PHONE);
    await nodeSays(page, 'work', 'Failed');
    await expectAccessible(page, 'goal-phone');
    await confirm(page, 'Retry', 'Retry the goal');
    await status(page, 'Awaiting transition');
    await confirm(page, 'Go on', 'Go on');
    await nodeSays(page, 'hold', 'Waiting outside');
    await confirm(page, 'Pause', 'Pause the goal');
    await status(page, 'Paused');
    await confirm(page, 'Resume', 'Resume the goal');
    await status(page, 'Waiting');
    await confirm(page, 'Cancel', 'Cancel the goal');
    await nodeSays(page, 'hold', 'Cancelled');
    expect((await at.server.admin.goals.get(id)).status).toBe('cancelled');
    await page.getByRole('link', { name: 'Goals' }).last().tap();
    await sees(page.getByRole('table'), 'Cancelled');
    await expectAccessible(page, 'goals-phone');
  });

  it('replays a history that takes more than one page', async () => {
    const id = await start('relay');
    const { goals } = at.server.admin;
    for (let n = 0; n < 180; n++) await goals.pause(id).then(() => goals.resume(id));
    await resolve(id);
    const page = await at.open('vera', `/goals/${id}`);
    await button(page, 'Events').click();
    await sees(page, /^5\d\d of 5\d\d/);
    await sees(page, 'Entered b');
    expect(await page.getByRole('list', { name: 'Events' }).getByRole('listitem').count()).toBe(50);
    await field(page, 'Moment').fill('300');
    await nodeSays(page, 'b', 'Not started');
    await page.getByRole('list', { name: 'Events' }).locator('[aria-current=true]').waitFor();
  });

  it('notices a gap in the stream, polls without one, and reconnects after a crash', async () => {
    const id = await start('relay');
    const page = await at.open('ada', `/goals/${id}`);
    await page.addInitScript(lossyStream);
    await page.reload();
    await page.locator('.pulse[data-state=live]').waitFor();
    const noise = (name: string) => at.server.admin.automations.save(name, { name, steps: [at.get('look', '/look')] });
    await at.server.admin.goals.pause(id);
    await status(page, 'Paused');
    await at.server.admin.goals.resume(id);
    await status(page, 'Waiting');

    await page.evaluate('isDeaf = true');
    await resolve(id);
    await page.evaluate('isDeaf = false');
    // The event that shows the gap has nothing to do with this goal.
    await noise('unrelated');
    await sees(page, /The stream skipped \d+ event/);
    await nodeSays(page, 'b', 'Waiting outside');

    await page.route('**/events/stream*', (route) => route.abort());
    await at.server.kill();
    await sees(page, 'Reconnecting');
    await at.server.boot();
    await resolve(id);
    await nodeSays(page, 'c', 'Waiting outside');
    await page.unrouteAll();
    await page.locator('.pulse[data-state=live]').waitFor();
    await at.server.admin.goals.cancel(id);
    await nodeSays(page, 'c', 'Cancelled');

    await button(page, 'Events').click();
    const { items } = await at.server.admin.goals.events(id);
    await eventually(
      async () => (await page.getByRole('list', { name: 'Events' }).getByRole('listitem').count()) === items.length,
    );
  });
});
