import type { Page } from 'playwright-core';
import { call, desk, say } from '../agents/desk.ts';
import { eventually } from '../support/wait.ts';
import { button, expectAccessible, journeys, PHONE, sees, typeCode, withBrowser } from './browser.ts';

journeys('the inbox', () => {
  const s = withBrowser(
    desk(() => ({
      tools: [{ match: 'shell.exec', effect: 'write' }],
      members: { ada: { role: 'approver' }, grace: { role: 'approver' }, vic: { role: 'viewer' } },
    })),
  );
  const ask = (title: string, more = {}) => s.server.admin.approvals.request({ title, args: { amount: 12 }, ...more });
  const approval = ({ id }: { id: string }) => s.server.admin.approvals.get(id);
  const row = (page: Page, title: string) =>
    page.getByRole('list', { name: 'Pending approvals' }).getByRole('link', { name: title });
  const dialog = (page: Page) => page.getByRole('dialog');
  const openGate = async (automation: object, member = 'ada') => {
    const run = await s.server.run(automation);
    const gate = await s.server.gate(run);
    return { run, gate, page: await s.open(member, `/approvals/${gate.id}`) };
  };
  afterEach(async () => {
    const ids = (await s.server.admin.approvals.pending({ limit: 500 })).items.map(({ id }) => id);
    if (ids.length > 0) await s.server.admin.approvals.decideMany({ ids, decision: 'reject' });
  });

  it('signs in by a link, returns to the page that was asked for, and signs out', async () => {
    const { id } = await ask('Renew the domain');
    const page = await s.visitor();
    await page.goto(`/#/approvals/${id}`);
    await sees(page, 'You sign in with a link');
    await expectAccessible(page, 'sign-in');

    const { url } = await s.server.admin.sessions.link('ada');
    const tab = await page.context().newPage();
    await tab.goto(url);
    await tab.waitForURL('**/#/sign-in');
    await button(tab, 'Sign in').click();
    for (const each of [tab, page]) await each.getByRole('heading', { name: 'Renew the domain' }).waitFor();
    expect(await tab.evaluate('document.cookie')).toBe('');

    await button(tab, /^Account/).click();
    await tab.getByRole('menuitem', { name: 'Sign out' }).click();
    await sees(page, 'You sign in with a link');
    await page.goto(url);
    await button(page, 'Sign in').click();
    await sees(page, 'This link has been used');
  });

  it('shows a new request live, with what led to it, and writes once it is approved', async () => {
    const page = await s.open('ada', '/approvals');
    await sees(page, 'Nothing waits for a decision');
    s.world.on('/order', () => ({ customer: 'Hopper' }));
    const run = await s.server.run({
      steps: [
        s.get('order', '/order'),
        s.post('pay', '/pay', { amount: 12 }, { approval: { title: 'Refund Hopper' } }),
      ],
    });
    await row(page, 'Refund Hopper').click();
    await sees(page, '"amount": 12');
    await page.locator('summary', { hasText: 'order' }).click();
    await sees(page, '"customer": "Hopper"');
    await expectAccessible(page, 'inbox');
    expect(s.sent('/pay')).toEqual([]);

    await button(page, 'Approve').click();
    await sees(page, 'Approved by ada');
    await sees(page, 'Nothing waits for a decision');
    await s.server.ended(run);
    expect(s.sent('/pay')).toEqual([{ amount: 12 }]);
  });

  it('says who won a lost race, whether the event or the refusal comes first', async () => {
    const grace = await s.server.as('grace');
    const [first, second] = [await ask('First'), await ask('Second')];
    const page = await s.open('ada', `/approvals/${first.id}`);
    await button(page, 'Reject').click();
    await grace.approvals.decide(first.id, { decision: 'approve' });
    await sees(page, 'Your decision was not counted. It was already approved by grace');

    await row(page, 'Second').click();
    await page.route('**/decision', async (route) => {
      await grace.approvals.decide(second.id, { decision: 'reject', reason: 'Too much' });
      await route.continue();
    });
    await button(page, 'Approve').click();
    await sees(page, 'Your decision was not counted. It was already rejected by grace: Too much');
  });

  it('works by keyboard alone, and never decides what arrived meanwhile', async () => {
    const [older, read] = [await ask('Older'), await ask('Read')];
    const page = await s.open('ada', '/approvals');
    await row(page, 'Read').waitFor();
    await page.keyboard.press('j');
    await button(page, 'Approve').waitFor();
    const arrived = await ask('Arrived');
    await row(page, 'Arrived').waitFor();
    await page.keyboard.press('a');
    await sees(dialog(page), 'Read');
    await page.keyboard.press('Enter');
    await sees(page, 'Approved by ada');
    await row(page, 'Read').waitFor({ state: 'detached' });
    for (const key of ['a', 'Enter', 'j']) await page.keyboard.press(key);

    await page.getByRole('heading', { name: 'Older' }).waitFor();
    await page.keyboard.press('r');
    await page.keyboard.type('jar is empty\n');
    await sees(page, 'Rejected by ada: jar is empty');
    expect((await Promise.all([arrived, read, older].map(approval))).map(({ status }) => status)).toEqual([
      'pending',
      'approved',
      'rejected',
    ]);
    await page.keyboard.type('gr');
    await page.waitForURL('**/#/runs');
  });

  it('edits with a diff, and sends only the edit', async () => {
    const { run, page } = await openGate({ steps: [s.post('pay', '/edited', { amount: 12 })] });
    await button(page, 'Edit').click();
    await typeCode(page, 'Arguments', '9007199254740993');
    await sees(page, 'must be a JSON object');
    await typeCode(page, 'Arguments', JSON.stringify({ url: `${s.world.url}/edited`, json: { amount: 10 } }));
    await sees(page.locator('del'), '"amount": 12');
    await sees(page.locator('ins'), '"amount": 10');
    await expectAccessible(page, 'edit');
    await button(page, 'Approve the edit').click();
    await sees(page, 'The arguments were edited');
    await s.server.ended(run);
    expect(s.sent('/edited')).toEqual([{ amount: 10 }]);
  });

  it('shows and edits long numbers without rounding them', async () => {
    const json = { id: '${{ 8123456789012345671 }}', amount: 12 };
    const { run, page } = await openGate({ steps: [s.post('pay', '/long', json)] });
    await sees(page.locator('figure.code'), '"id": 8123456789012345671');
    await button(page, 'Edit').click();
    const edited = '{"id":8123456789012345671,"amount":88888888888888.88}';
    await typeCode(page, 'Arguments', `{"url":"${s.world.url}/long","json":${edited}}`);
    await sees(page.locator('ins'), '"amount": 88888888888888.88');
    await button(page, 'Approve the edit').click();
    await sees(page, 'The arguments were edited');
    await sees(page.locator('figure.code').first(), '"amount": 88888888888888.88');
    await s.server.ended(run);
    expect(s.world.calls('/long').map(({ text }) => text)).toEqual([edited]);
  });

  it('answers a question, sends work back and raises a budget', async () => {
    const script = s.script([call(['ask', { question: 'Which colour?' }]), say('Blue note'), say('Short note')]);
    const { run, page } = await openGate({
      budget: { max_tokens: 10 },
      steps: [script.step({ tools: ['ask'] }), s.post('pay', '/note', '${{ steps.work.text }}')],
    });
    await button(page, 'Raise').click();
    await page.getByLabel('Max tokens').fill('50000');
    await button(dialog(page), 'Raise').click();

    await row(page, 'has a question').click();
    await sees(page.locator('blockquote'), 'Which colour?');
    await button(page, 'Answer').click();
    await page.getByLabel('Your answer').fill('Blue');
    await button(dialog(page), 'Answer').click();

    await row(page, 'http.post').click();
    await sees(page, 'of 50,000 tokens');
    await button(page, 'Rework').click();
    await page.getByLabel('What should change?').fill('Shorter');
    await button(page, 'Send back').click();
    await sees(page, 'Sent back by ada: Shorter');
    await eventually(async () => (await s.server.gate(run)).args.json === 'Short note');
    expect(JSON.stringify(script.requests.at(-1))).toMatch(/Blue.*Shorter/);
  });

  it('asks whether an uncertain write happened, and takes its result', async () => {
    s.answer('/doubt', 500);
    const { run, page } = await openGate({ steps: [s.post('pay', '/doubt')], output: '${{ steps.pay }}' });
    await button(page, 'Approve').click();
    await row(page, 'Uncertain write').click();
    await sees(page, 'Did this happen?');
    await button(page, 'Mark done').click();
    await page.getByLabel('result').fill('{"paid": true}');
    await button(dialog(page), 'Mark done').click();
    expect((await s.server.ended(run)).output).toEqual({ paid: true });
    expect(s.sent('/doubt')).toHaveLength(1);
  });

  it('counts votes towards a quorum, confirms high risk, and offers others nothing', async () => {
    const rules = { risk: 'high', approval: { title: 'Wire', quorum: 2, approvers: ['ada', 'admin'] } };
    const { gate, page } = await openGate({ steps: [s.post('wire', '/wire', {}, rules)] });
    await button(page, 'Approve').click();
    await button(dialog(page), 'Approve').click();
    await sees(page, 'Your vote is counted');
    await sees(row(page, 'Wire'), '1 of 2');
    await button(page, 'Mine').click();
    await sees(page, 'No request matches');

    for (const [member, why] of [
      ['grace', 'You are not among its approvers'],
      ['vic', 'can read this but not decide it'],
    ]) {
      const other = await s.open(member, `/approvals/${gate.id}`);
      await sees(other, why);
      expect(await button(other, /^(Approve|Reject)/).count()).toBe(0);
    }
  });

  it('filters a long list and decides many, but not the high risks or what came later', async () => {
    await Promise.all([ask('Invoice one'), ask('Invoice two'), ask('Invoice big', { risk: 'high' })]);
    await Promise.all(Array.from({ length: 110 }, (_, n) => ask(`Other ${n}`)));
    const page = await s.open('ada', '/approvals');
    await sees(page, '100+');
    expect(await page.getByRole('listitem').count()).toBeLessThan(30);
    await page.getByRole('searchbox').fill('invoice');
    await row(page, 'Invoice big').waitFor();
    await page.getByLabel('Select all').check();
    await button(page, 'Approve selected').click();
    await sees(page, 'Left out: 1 request');
    await expectAccessible(page, 'many');
    await ask('Invoice late');
    await button(page, 'Approve 2').click();
    await sees(page, 'Your decision on 2 requests is recorded');
    const left = (await s.server.admin.approvals.pending({ limit: 500 })).items.map(({ title }) => title);
    expect(left.filter((title) => title.startsWith('Invoice'))).toEqual(['Invoice late', 'Invoice big']);
  });

  it('grants, lists the grant with its uses, and revokes it', async () => {
    const { run, page } = await openGate({
      steps: [s.post('one', '/grant', { n: 1 }), s.post('two', '/grant', { n: 2 })],
    });
    await button(page, 'Grant').click();
    await page.getByLabel('Covers').selectOption('when');
    await page.getByLabel('Condition', { exact: true }).fill('args.json.n < 5');
    await expectAccessible(page, 'grant');
    await button(page, 'Approve and grant').click();
    await page.getByRole('link', { name: 'Grants' }).click();
    await sees(page, 'args.json.n < 5');
    const { status } = await s.server.ended(run);
    await sees(page, '1 of 50');
    await expectAccessible(page, 'grants');
    await button(page, 'Revoke').click();
    await button(dialog(page), 'Revoke').click();
    await sees(page, 'No active grants');
    expect([status, (await s.server.admin.grants.list()).items]).toEqual(['succeeded', []]);
  });

  it('keeps text as text and shows hidden characters, on a phone', async () => {
    const markup = '<img src=x onerror=alert(1)> **bold**';
    const request = await ask(markup, { args: { file: 'report\u202efdp.exe', long: 'x'.repeat(30_000) } });
    const page = await s.open('ada', '/approvals', PHONE);
    await row(page, markup).waitFor();
    await expectAccessible(page, 'phone-inbox');
    await row(page, markup).tap();
    await sees(page.locator('mark'), '\\u202e');
    await sees(page, /This is cut: [\d,]+ more characters follow/);
    expect(await page.locator('main img').count()).toBe(0);
    await expectAccessible(page, 'phone-request');
    await button(page, 'Approve').tap();
    await eventually(async () => (await approval(request)).status === 'approved');
    await button(page, 'Menu').tap();
    await page.getByRole('link', { name: 'Runs' }).tap();
    await page.getByRole('heading', { name: 'Runs' }).waitFor();
  });

  it('offers a wait’s own choices, and says when an outside agent’s arguments are gone', async () => {
    const wait = { approval: { title: 'Launch?', decisions: ['ship_it', 'hold'] } };
    const { gate, page } = await openGate({ steps: [{ id: 'go', wait }] });
    await button(page, 'Ship it').click();
    await button(dialog(page), 'Ship it').click();
    await sees(page, 'Approved by ada (Ship it)');
    expect((await approval(gate)).winning_decision.choice).toBe('ship_it');

    const body = { tool: 'shell.exec', args: { command: 'npm publish' }, wait: 0 };
    await s.server.request('POST', '/gate/tool-call', { body });
    await row(page, 'npm publish').click();
    await button(page, 'Reject').click();
    await button(dialog(page), 'Reject').click();
    await sees(page, 'Rejected by ada');
    await s.server.request('POST', '/gate/tool-call', { body });
    await sees(page, 'The arguments have been erased');
  });

  it('stays live when an event concerns a page that was left while it loaded', async () => {
    const page = await s.open('ada', '/approvals');
    await page.route('**/runs?*', () => undefined);
    await Promise.all([page.waitForRequest('**/runs?*'), page.getByRole('link', { name: 'Runs' }).click()]);
    await page.getByRole('link', { name: 'Approvals' }).click();
    await s.server.run({ steps: [s.post('pay', '/later', {}, { approval: { title: 'Later' } })] });
    await row(page, 'Later').click();
    await button(page, 'Approve').waitFor();
  });

  it('holds no connection while hidden, and catches up after that and after a crash', async () => {
    const gone = await ask('Gone');
    const page = await s.open('ada', '/approvals');
    await row(page, 'Gone').waitFor();
    const hide = (value: boolean) =>
      page.evaluate(
        `Object.defineProperty(document, 'hidden', { value: ${value}, configurable: true }).dispatchEvent(new Event('visibilitychange'))`,
      );
    await Promise.all([
      page.waitForEvent('requestfailed', (request) => request.url().includes('/events/stream')),
      hide(true),
    ]);
    await s.reject(gone);
    await hide(false);
    await sees(page, 'Nothing waits for a decision');

    await s.server.kill();
    await sees(page, 'Reconnecting');
    await s.server.boot();
    await ask('After the crash');
    await row(page, 'After the crash').waitFor();

    const { items } = await s.server.admin.sessions.list();
    await s.server.admin.sessions.end(items.at(-1).id);
    await sees(page, 'Your session has ended');
  });
});
