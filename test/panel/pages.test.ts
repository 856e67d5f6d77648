import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import type { Page } from 'playwright-core';
import { call, say } from '../agents/desk.ts';
import { Slack } from '../chat/stand-ins/slack.ts';
import { parlour, talk } from '../conversations/scene.ts';
import { button, expectAccessible, expectFitsWidth, journeys, PHONE, sees, typeCode, withBrowser } from './browser.ts';

journeys('the other pages', () => {
  const slack = new Slack();
  beforeAll(() => slack.start());
  afterAll(() => slack.close());
  const s = withBrowser(
    parlour(() => ({
      members: {
        ada: { role: 'operator', departments: ['sales'], tools: ['http.get', 'http.post'], slack: slack.account(1) },
        vic: { role: 'viewer' },
      },
      channels: { slack: { ...slack.config(), profile: 'trusted_team' } },
    })),
  );
  beforeAll(() => void (slack.tollgate = s.server.url));
  const confirm = (page: Page, name: string) => button(page.getByRole('dialog'), name).click();
  const follow = (page: Page, name: string) => page.getByRole('link', { name }).first().click();

  async function expectFitAnywhere(page: Page, name: string): Promise<void> {
    await expectAccessible(page, name);
    const size = page.viewportSize();
    await page.setViewportSize(PHONE.viewport);
    await expectFitsWidth(page, `phone-${name}`);
    await page.setViewportSize(size);
  }

  it('write an automation with its mistakes in place, override a gate, and start it from a form', async () => {
    const page = await s.open('admin', '/automations');
    await sees(page, 'No automations yet');
    await follow(page, 'New automation');
    await sees(page, 'Asks');
    const text = `name: refund
inputs:
  order: { type: string, description: The order's number }
  amount: { type: number }
  urgent: { type: boolean, default: false }
triggers:
  - { cron: '0 9 1 1 *', input: { order: yearly, amount: 1 } }
steps:
  - id: pay # the only write
    tool: http.psot
    args: { url: '${s.world.url}/refund', json: '\${{ input }}' }
`;
    await typeCode(page, 'Definition', text);
    await sees(page, /Line 10.*Did you mean "http.post"/);
    expect(await page.locator('.cm-lintRange-error').allTextContents()).toEqual([expect.stringMatching(/tool|psot/)]);
    expect(await button(page, 'Save').isDisabled()).toBe(true);
    await expectAccessible(page, 'mistake');

    await typeCode(page, 'Definition', text.replace('psot', 'post'));
    await page.getByLabel('Skip approval for pay').check();
    await sees(page, 'Released by a rule');
    await sees(page, '# the only write');
    await button(page, 'Save').click();
    await sees(page, 'Version 1, saved by admin');
    await button(page, 'Pause').click();
    await sees(page, 'Paused by admin');
    await expectFitAnywhere(page, 'automation');

    await button(page, 'Start refund').click();
    await page.getByLabel('order').fill('007');
    await page.getByLabel('amount').fill('12.5');
    await confirm(page, 'Start the run');
    await sees(page.getByRole('status'), 'Succeeded');
    expect(s.sent('/refund')).toEqual([{ order: '007', amount: 12.5, urgent: false }]);

    const viewer = await s.open('vic', '/automations/refund');
    await sees(viewer, 'Released by a rule');
    await sees(viewer.getByRole('table', { name: 'Runs' }), 'Succeeded');
    expect(await button(viewer, /Save|Start|Resume/).count()).toBe(0);
  });

  it('follow a run live, with its transcript, items and waits, and act on it', async () => {
    const { prompt } = s.script(call(['http_get', { url: `${s.world.url}/weather` }]), say('It will rain.'));
    const run = await s.server.run({
      name: 'forecast',
      steps: [
        s.get('cities', '/city', { for_each: ['Oslo', 'Lima'] }),
        { id: 'think', agent: { prompt, tools: ['http.get'] } },
        { id: 'signal', wait: { condition: 'go' } },
        s.post('publish', '/publish'),
      ],
    });
    const page = await s.open('ada', '/runs');
    await sees(page, 'Waiting');
    await expectFitAnywhere(page, 'runs');
    await follow(page, 'forecast');
    await sees(page.getByRole('list', { name: 'Transcript' }), '/weather');
    await s.approve(await s.server.gate(run));
    await sees(page, 'It will rain.');
    await sees(page, 'It waits for the condition “go”');
    await expectFitAnywhere(page, 'run');
    await page.locator('summary', { hasText: 'cities' }).click();
    await sees(page, 'Item 1');

    await button(page, 'Resolve').click();
    await confirm(page, 'Resolve');
    await page.getByRole('link', { name: 'Review it' }).waitFor();
    await s.reject(await s.server.gate(run));
    await button(page, 'Retry').click();
    await confirm(page, 'Retry the run');
    await button(page, 'Pause').click();
    await button(page, 'Resume').click();
    await button(page, 'Cancel the run').click();
    await confirm(page, 'Cancel the run');
    await sees(page.getByRole('status'), 'Cancelled');
    expect(s.sent('/publish')).toEqual([]);
  });

  it('retry a rolled-back run from a step of the latest version, and see its earlier attempt', async () => {
    s.answer('/unhealthy', 404);
    const createRelease = (healthPath: string) => ({
      name: 'release',
      steps: [s.post('deploy', '/deploy', {}, { skip_approval: true }), s.get('health', healthPath)],
      on_failure: [s.post('rollback', '/rollback', {}, { skip_approval: true })],
    });
    const run = await s.finish(createRelease('/unhealthy'));
    await s.server.admin.automations.save('release', createRelease('/healthy'));
    const page = await s.open('admin', `/runs/${run.id}`);

    await button(page, 'Retry').click();
    await button(page.getByRole('dialog'), 'Retry the run').click();
    await sees(page.getByRole('dialog'), 'may have been rolled back');
    await page.getByLabel('Continue on version 2').check();
    await page.getByLabel('Start from').selectOption('deploy');
    await expectAccessible(page, 'retry');
    await confirm(page, 'Retry the run');
    await sees(page, 'Before the retry');

    await page.goto(`/#/approvals/${(await s.server.gate(run.id)).id}`);
    await sees(page.getByRole('table', { name: 'Attempts of this write' }), 'Took effect');
    await expectAccessible(page, 'uncertain-write');
    expect((await s.server.admin.runs.get(run.id)).version).toBe(2);
    expect(s.sent('/deploy')).toHaveLength(1);
  });

  it('review a plan, and apply it only once its blocked tool is allowed', async () => {
    const propose = (proposal: object) => say(JSON.stringify({ summary: 'Keeps a copy of the orders.', ...proposal }));
    const steps = [
      s.get('read', '/orders'),
      { id: 'keep', tool: 'file.write', args: { path: 'orders.txt', text: 'x' } },
    ];
    const { prompt } = s.script(
      propose({ questions: ['Where to?'] }),
      propose({ automation: { name: 'archive', steps } }),
    );
    const page = await s.open('ada', '/planner');
    await button(page, 'New plan').click();
    await page.getByLabel('What should it do?').fill(`Archive the orders (${prompt})`);
    await confirm(page, 'Plan it');
    await button(page, 'Answer').click();
    await page.getByLabel('Your answers').fill('To a file');
    await confirm(page, 'Send');
    await sees(page, 'Needs approval');
    await sees(page.getByRole('textbox', { name: 'Definition' }), 'orders.txt');
    expect(await button(page, 'Apply').isDisabled()).toBe(true);
    await expectFitAnywhere(page, 'plan');

    await s.approve((await s.server.admin.approvals.pending({ source: 'blocked_capability' })).items[0]);
    await button(page, 'Apply').click();
    await confirm(page, 'Apply');
    await sees(page, 'Applied by ada');
    expect(await s.server.admin.automations.get('archive')).toMatchObject({ created_by: 'ada' });
  });

  it('upload, read and delete a nested document, and offer none of it while the back end is down', async () => {
    const page = await s.open('ada', '/knowledge');
    await button(page, 'New collection').click();
    await page.getByLabel('Name').fill('handbook');
    await confirm(page, 'Create');
    await button(page, 'Upload').click();
    const file = (name: string, text: string) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });
    await page
      .getByLabel('Files')
      .setInputFiles([file('bad.pdf', 'no'), file('pager.md', '# Pager\n\nCall <b>Zoë</b>.')]);
    await page.getByLabel('Folder').fill('guides/on-call');
    await confirm(page, 'Upload');
    await sees(page, /1 of 2 uploaded.\s+bad.pdf/);
    await confirm(page, 'Cancel');
    await button(page, 'Read guides/on-call/pager.md').click();
    await sees(page, 'Call <b>Zoë</b>.');
    await confirm(page, 'Close');
    await expectFitAnywhere(page, 'knowledge');
    await button(page, 'Delete guides/on-call/pager.md').click();
    await confirm(page, 'Delete');
    await sees(page, 'No documents yet');

    const asked: string[] = [];
    await page.route('**/kb/**', (route) => (asked.push(new URL(route.request().url()).pathname), route.abort()));
    await page.reload();
    await sees(page, 'This could not be loaded');
    expect([new Set(asked), await button(page, 'Upload').count()]).toEqual([new Set(['/kb/status']), 0]);
  });

  it('show a channel, a draft from it, and what governed a Slack request', async () => {
    const page = await s.open('admin', '/channels');
    await sees(page.getByRole('region', { name: 'Slack' }), 'Trusted team');
    await talk(slack, 1, 'Every weekday at 9am summarise the open tickets', /confirm|\?/i, { mentions: true });
    await sees(page.getByRole('table', { name: 'Pending drafts' }), 'open tickets');
    await expectFitAnywhere(page, 'channels');
    const [draft] = (await s.server.admin.drafts.list()).items;
    const { automation } = await (await s.server.as(draft.requested_by)).drafts.confirm(draft.id);
    await page.goto(`/#/automations/${automation}`);
    await sees(page, `It reports to slack:${slack.channel}`);

    const { prompt } = s.script(call(s.pay('/credit', { amount: 5 })), say('Done.'));
    await slack.messageOf(1, `Credit Acme ${prompt}`, { mentions: true }).deliver();
    await follow(page, 'Receipts');
    await button(page, 'Slack requests').click();
    await page.locator('summary', { hasText: 'Credit Acme' }).click();
    await sees(page, 'http.post: approval required');
    await sees(page, /^sales$/);
    await expectFitAnywhere(page, 'requests');

    const viewer = await s.open('vic', '/receipts/slack');
    await sees(viewer, 'Shown only to its sender');
    expect(await viewer.content()).not.toContain('Credit Acme');
  });

  it('let an admin make a link for a member, and withdraw it', async () => {
    const page = await s.open('admin', '/sessions');
    await button(page, 'New sign-in link').click();
    await page.getByLabel('Member').fill('vic');
    await confirm(page, 'Make the link');
    expect(await page.getByRole('textbox', { name: 'Sign-in link' }).inputValue()).toContain('/#/sign-in/');
    await confirm(page, 'Close');
    const unused = page.getByRole('row').filter({ hasText: 'Link not used' });
    await unused.waitFor();
    await expectFitAnywhere(page, 'sessions');
    await button(unused, /^End/).click();
    await unused.waitFor({ state: 'detached' });
  });

  it('list receipts, export them, and name the row that was tampered with', async () => {
    await s.reject(await s.server.admin.approvals.request({ title: 'One more', args: {} }));
    const page = await s.open('vic', '/receipts');
    await button(page, 'Verify the chain').click();
    await sees(page, 'The chain is whole');
    await expectFitAnywhere(page, 'receipts');
    const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Export').click()]);
    expect(readFileSync(await download.path(), 'utf8')).toContain('"trailer":true');
    await button(page, 'Open receipt 1').click();
    await sees(page, '"args_hash"');
    await confirm(page, 'Close');

    const database = new Database(join(s.server.folder, '.tollgate/tollgate.db'));
    database.exec(`UPDATE receipts SET body = replace(body, '"quorum":1', '"quorum":2') WHERE seq = 1`).close();
    await button(page, 'Verify the chain').click();
    await sees(page, 'The chain is broken. Row 1 was edited');
  });
});
