import { eventually } from '../support/wait.ts';
import { DEPUTY, GUEST, LEAD, openOffice, OPERATOR, replyTo, STRANGER, VIEWER } from './office.ts';
import type { Office } from './office.ts';
import type { Platform } from './stand-ins/platform.ts';

/** What every chat platform must do, however it reaches the server. */
export function channelContract(chat: Platform) {
  let office: Office;
  const approval = (id: string) => office.server.admin.approvals.get(id);
  const command = (user: number, name: string, text?: string, options?: object) =>
    replyTo(chat.commandOf(user, name, text, options)());

  beforeAll(async () => {
    const to = (automation: string, ...to: string[]) => ({ automation, to });
    office = await openOffice([chat], {
      routes: [to('direct', 'approvers'), to('elsewhere', `${chat.name}:${chat.otherChannel}`)],
    });
  });
  afterEach(() => {
    chat.trouble = undefined;
    expect(chat.violations).toEqual([]);
  });
  afterAll(() => office.close());

  it('shows what will run, and one tap releases it, recolours the card and reports the result in its thread', async () => {
    const gate = await office.ask(
      { approval: { title: 'Refund 40', fields: { Customer: 'Example Ltd' } } },
      { name: 'refunds', output: { paid: true } },
    );
    const card = await chat.card(gate.id);
    expect(card.chat).toBe(chat.channel);
    for (const part of [
      'Refund 40',
      'Example Ltd',
      'http.post',
      JSON.stringify(gate.args, null, 2),
      `admin, in refunds (${gate.run_id})`,
      'normal',
      '0 of 1',
      'in 3 days',
      'Spend',
    ]) {
      expect(card.text).toContain(part);
    }

    expect(await replyTo(chat.press(LEAD, card, 'Approve'))).toContain('approved by lead');
    const settled = await chat.card(gate.id, 'Approved by lead');
    expect(settled).toMatchObject({ id: card.id, buttons: [] });
    expect(settled.colour).not.toBe(card.colour);
    await eventually(() => chat.messages.find(({ under, text }) => under === card.id && text.includes('"paid": true')));
    expect(gate.calls()).toHaveLength(1);
    const [receipt] = (await office.server.admin.receipts.list({ run_id: gate.run_id })).items;
    expect(receipt.votes).toMatchObject([
      { member: 'lead', credential: { id: `channel:${chat.name}:${chat.account(LEAD)}` } },
    ]);
  });

  it('rejects after a confirmation, and tells whoever comes late who decided', async () => {
    const gate = await office.ask();
    const card = await chat.card(gate.id);
    expect(await replyTo(chat.reject(LEAD, card))).toContain('rejected by lead');
    expect(await replyTo(chat.press(DEPUTY, card, 'Approve'))).toContain('already rejected by lead');
    expect((await chat.card(gate.id, 'Rejected by lead')).buttons).toEqual([]);
    expect((await office.server.ended(gate.run_id)).status).toBe('rejected');
    expect(await command(DEPUTY, 'rework', `${gate.run_id} less`)).toContain('already rejected by lead');
    expect(await command(DEPUTY, 'rework', 'run_unknown less')).toContain('Nothing of run_unknown waits');
    expect(gate.calls()).toEqual([]);
  });

  it('sends back with a reason, and asks again on a new card that the old one cannot decide', async () => {
    const gate = await office.ask({
      args: { url: `${office.world.url}/note`, json: { note: '${{ feedback }}' } },
      approval: { rework: 'pay' },
    });
    const card = await chat.card(gate.id);
    expect(await replyTo(chat.rework(LEAD, card, 'Be <brief> & kind'))).toContain('sent back by lead');
    const again = await eventually(async () =>
      (await office.server.gates(gate.run_id, 1)).find(({ id }) => id !== gate.id),
    );
    expect(again.args.json).toEqual({ note: 'Be <brief> & kind' });
    expect((await chat.card(again.id)).under).toBe(card.id);
    expect(await replyTo(chat.press(DEPUTY, card, 'Approve'))).toContain('already sent back');
    expect((await approval(again.id)).status).toBe('pending');
  });

  it('offers each of a wait’s ten decisions, and takes the last', async () => {
    const decisions = Array.from({ length: 10 }, (_, n) => `plan_${n}`);
    const steps = [{ id: 'pick', wait: { approval: { decisions } } }];
    const run_id = await office.server.run({ steps, output: '${{ steps.pick.decision }}' });
    const card = await chat.card((await office.server.gate(run_id)).id);
    expect(card.buttons).toHaveLength(11);
    await chat.press(LEAD, card, 'Plan 9');
    expect((await office.server.ended(run_id)).output).toBe('plan_9');
  });

  it('counts a member once across chat and the API, and shows each vote', async () => {
    const gate = await office.ask({ approval: { quorum: 2 } });
    const card = await chat.card(gate.id);
    expect(await replyTo(chat.press(LEAD, card, 'Approve'))).toContain('1 of 2');
    expect(await (await office.server.as('lead')).approvals.decide(gate.id, { decision: 'approve' })).toMatchObject({
      status: 'pending',
    });
    await chat.press(DEPUTY, await chat.card(gate.id, /1 of 2 \(lead\)/), 'Approve');
    await office.server.ended(gate.run_id);
    const [receipt] = (await office.server.admin.receipts.list({ run_id: gate.run_id })).items;
    expect(receipt.votes.map(({ member }) => member)).toEqual(['lead', 'deputy']);
  });

  it('lets no viewer, guest, stranger, unnamed approver or foreign workspace decide', async () => {
    const gate = await office.ask({ approval: { approvers: ['lead'] } });
    const card = await chat.card(gate.id);
    expect(await replyTo(chat.press(VIEWER, card, 'Approve'))).toContain('lacks "approval.decide"');
    expect(await replyTo(chat.press(GUEST, card, 'Approve'))).toContain('only members');
    expect(await replyTo(chat.press(STRANGER, card, 'Approve'))).toContain('does not know you');
    expect(await replyTo(chat.reject(DEPUTY, card))).toContain('deputy may not decide');
    expect(await command(LEAD, 'pending', '', { foreign: true })).toContain('does not serve');
    expect(await approval(gate.id)).toMatchObject({ status: 'pending', votes: [] });
  });

  it('keeps hostile, oversized text as text, marks the cut, and links to a whole that only shows', async () => {
    const text = '&<_*`😀 @everyone <!channel> [x](http://127.0.0.1:1) '.repeat(160);
    const gate = await office.ask({
      args: { url: `${office.world.url}/big`, text },
      approval: { title: text, summary: text, fields: { [text.slice(0, 99)]: text } },
    });
    const card = await chat.card(gate.id);
    expect(card).toMatchObject({
      pings: [],
      buttons: [{}, {}],
      links: [expect.stringContaining(`${office.server.url}/cards/`), `${office.server.url}/#/approvals/${gate.id}`],
    });
    expect(card.text).toContain('[cut]');
    expect((await fetch(card.links[0], { method: 'HEAD' })).status).toBe(200);
    const whole = await fetch(card.links[0]);
    expect(whole.headers.get('content-type')).toContain('text/plain');
    expect(await whole.text()).toContain(JSON.stringify(text));
    for (const method of ['GET', 'HEAD']) await fetch(card.links[1], { method });
    expect(await approval(gate.id)).toMatchObject({ status: 'pending', votes: [] });
  });

  it('updates every copy when an approval is decided elsewhere or expires', async () => {
    const decided = await office.ask({ approval: { approvers: ['group:leads'] } }, { name: 'direct' });
    await eventually(() => chat.cards(decided.id).length === 2);
    expect(
      chat
        .cards(decided.id)
        .map((card) => card.chat)
        .sort(),
    ).toEqual([chat.directChat(LEAD), chat.directChat(DEPUTY)]);
    await (await office.server.as('deputy')).approvals.decide(decided.id, { decision: 'approve' });
    await eventually(() =>
      chat.cards(decided.id).every(({ text, buttons }) => text.includes('Approved by deputy') && buttons.length === 0),
    );

    const run_id = await office.server.run({
      steps: [
        { id: 'pay', tool: 'http.post', args: { url: `${office.world.url}/late` }, approval: { expires_after: '1s' } },
      ],
    });
    const [{ approval_id }] = (await office.server.ended(run_id)).steps;
    const card = await chat.card(approval_id, /Status:?\sExpired\n/);
    expect(card.buttons).toEqual([]);
    expect(await replyTo(chat.pressOf(LEAD, card, `approve:${approval_id}`)())).toContain('already expired');
    expect(office.world.calls('/late')).toEqual([]);
  });

  it('answers each command, and starts one run for a command that is delivered twice', async () => {
    const steps = [
      {
        id: 'pay',
        tool: 'http.post',
        args: { url: `${office.world.url}/typed`, json: '${{ input }}' },
        approval: { rework: 'pay' },
      },
    ];
    await office.server.admin.automations.save('typed', {
      name: 'typed',
      inputs: { order: { type: 'string' }, amount: { type: 'number' } },
      steps,
    });
    const start = chat.commandOf(OPERATOR, 'run', 'typed order=“007 b” amount=7');
    const [run_id] = /run_\w+/.exec(await replyTo(start()));
    expect(await replyTo(start())).toContain(run_id);
    const gate = await office.server.gate(run_id);
    expect(gate).toMatchObject({ requested_by: 'operator', args: { json: { order: '007 b', amount: 7 } } });

    expect(await command(LEAD, 'run', 'typed order=1 amount=1')).toContain('may not start');
    expect(await command(OPERATOR, 'run', 'typed order=a b')).toContain('name=value');
    expect(await command(VIEWER, 'pending')).toContain(`${gate.id} in typed (${run_id})`);
    expect(await command(VIEWER, 'status', run_id)).toContain('pay is waiting');
    expect(await command(LEAD, 'rework', run_id)).toContain('Say what should change');
    expect(await command(LEAD, 'rework', `${run_id} less, please`)).toContain('sent back by lead: less, please');
    expect(await command(OPERATOR, 'cancel', run_id)).toContain('cancelled');
    await eventually(() => chat.messages.find(({ text }) => text.includes('typed: cancelled')));
    expect(await command(LEAD, 'help')).toMatch(/pending.*rework.*run.*status.*cancel.*help/s);
    expect(await command(GUEST, 'help')).not.toContain('pending');
    expect(await command(GUEST, 'pending')).toContain('only members');
    expect((await office.server.admin.runs.list({ automation: 'typed' })).items).toHaveLength(1);
  });

  if (chat.connects) return;

  it('refuses a request that the platform did not sign', async () => {
    const gate = await office.ask();
    expect((await chat.press(LEAD, await chat.card(gate.id), 'Approve', { forged: true })).status).toBe(401);
    expect((await approval(gate.id)).status).toBe('pending');
  });

  it('takes a press from before a crash, once, however often it is delivered, and posts no second card', async () => {
    const gate = await office.ask({ approval: { quorum: 2 } });
    const card = await chat.card(gate.id);
    // Posts go in order, so once a later one shows, this one is on record as sent.
    await chat.card((await office.ask()).id);
    const press = chat.pressOf(LEAD, card, card.buttons[0].action);
    const statuses = [(await press()).status];
    await office.server.kill();
    await office.server.boot();
    statuses.push((await press()).status, (await press()).status);
    expect(statuses).toEqual([200, 200, 200]);
    expect((await approval(gate.id)).votes).toHaveLength(1);

    await chat.press(DEPUTY, card, 'Approve');
    await chat.card(gate.id, 'Approved by deputy');
    await office.server.ended(gate.run_id);
    expect([chat.cards(gate.id).length, gate.calls().length]).toEqual([1, 1]);
  });

  it('acknowledges a press while the store is stalled, and says approved only once that is stored', async () => {
    const gate = await office.ask();
    const card = await chat.card(gate.id);
    const release = await office.stallStore();
    const { status, replies } = await chat.press(LEAD, card, 'Approve');
    expect(status).toBe(200);
    expect(await eventually(() => replies()[0])).toContain('Working on it');
    expect([replies().length, chat.cards(gate.id)[0].buttons.length, gate.calls().length]).toEqual([1, 2, 0]);
    await release();
    await eventually(() => replies().some((reply) => reply.includes('approved by lead')));
    await chat.card(gate.id, 'Approved by lead');
  });

  it('waits out Retry-After and an outage in one channel, in order, without holding up another', async () => {
    const tries: number[] = [];
    let down = true;
    chat.trouble = (where) => {
      if (where !== chat.otherChannel) return undefined;
      return tries.push(Date.now()) === 1 ? { retry_after: 2 } : down ? 'outage' : undefined;
    };
    const held = [await office.ask({}, { name: 'elsewhere' }), await office.ask({}, { name: 'elsewhere' })];
    await chat.card((await office.ask()).id);
    await eventually(() => tries.length >= 2);
    expect(tries[1] - tries[0]).toBeGreaterThanOrEqual(1900);
    down = false;
    await chat.card(held[1].id);
    const posted = chat.messages.filter((message) => message.chat === chat.otherChannel);
    expect(posted.map(({ text }) => held.findIndex(({ id }) => text.includes(id)))).toEqual([0, 1]);
  });

  it('shows a card that can never be posted on its approval, and as an event', async () => {
    chat.trouble = (where) => (where === chat.otherChannel ? 'forbidden' : undefined);
    const gate = await office.ask({}, { name: 'elsewhere' });
    const failure = await eventually(async () => (await approval(gate.id)).delivery_failures[0]);
    expect(failure).toMatchObject({
      destination: `${chat.name}:${chat.otherChannel}`,
      error: expect.stringMatching(/not_in_channel|403/),
    });
    const { items } = await office.server.admin.events.list({ type: 'approval.delivery_failed', run_id: gate.run_id });
    expect(items).toMatchObject([{ approval_id: gate.id }]);
    expect((await office.server.cli(['pending', gate.id])).stdout).toContain(failure.error);
  });

  it('posts a card again if someone has deleted it', async () => {
    const gate = await office.ask({ approval: { quorum: 2 } });
    chat.messages.splice(chat.messages.indexOf(await chat.card(gate.id)), 1);
    await office.server.admin.approvals.decide(gate.id, { decision: 'approve' });
    expect((await chat.card(gate.id, '1 of 2')).buttons).toHaveLength(2);
  });

  it('reminds only those who have not voted, and tells escalate_to without giving them a vote', async () => {
    const rules = {
      quorum: 2,
      approvers: ['group:leads'],
      escalate_after: '1s',
      escalate_to: ['operator'],
      remind_every: '1s',
    };
    const gate = await office.ask({ approval: rules });
    await chat.press(LEAD, await chat.card(gate.id), 'Approve');
    const reminder = await eventually(() =>
      chat.messages.find(
        ({ text }) => /Still waiting.*1 of 2/s.test(text) && text.includes(gate.id) && chat.cards(gate.id).length === 2,
      ),
    );
    expect(reminder.pings).toContain(String(chat.account(DEPUTY)));
    expect(reminder.pings).not.toContain(String(chat.account(LEAD)));
    const copy = chat.cards(gate.id).find((card) => card.chat === chat.directChat(OPERATOR));
    expect(await replyTo(chat.press(OPERATOR, copy, 'Approve'))).toContain('operator may not decide');
    await office.server.admin.runs.cancel(gate.run_id);
  });

  it('passes doctor, and fails it when the platform is unreachable, without showing the token', async () => {
    office.server.write('other.yaml', { public_url: office.server.url, channels: { [chat.name]: chat.config() } });
    const setUp = await office.server.cli(['channel', 'setup', chat.name, '--config', 'other.yaml']);
    expect(setUp).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`${office.server.url}/channels/${chat.name}/interactions`),
    });
    const check = async () =>
      (await office.server.cli(['doctor', '--json', '--config', 'other.yaml']))
        .json()
        .checks.find(({ name }) => name === chat.name);
    expect(await check()).toMatchObject({ ok: true, detail: expect.stringContaining('tollgate') });

    office.server.write('other.yaml', {
      channels: { [chat.name]: { ...chat.config(), api_url: await office.deadUrl() } },
    });
    const failed = await check();
    expect(failed.ok).toBe(false);
    expect(failed.detail).not.toContain('stand-in');
  });
}
