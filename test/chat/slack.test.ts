import { eventually } from '../support/wait.ts';
import { channelContract } from './contract.ts';
import { DEPUTY, LEAD, openOffice, replyTo, STRANGER } from './office.ts';
import type { Office } from './office.ts';
import { signedBySlack, Slack } from './stand-ins/slack.ts';

describe('Slack over HTTP', () => channelContract(new Slack()));
describe('Slack in Socket Mode', () => channelContract(new Slack(true)));

describe('Slack alone', () => {
  const slack = new Slack();
  let office: Office;
  beforeAll(async () => (office = await openOffice([slack])));
  afterAll(() => office.close());

  it('lists the viewer’s own approvals in App Home, where they can be decided', async () => {
    const gate = await office.ask({ approval: { approvers: ['lead'] } });
    expect((await slack.openHome(DEPUTY)).text).toContain('Nothing waits for you');
    expect((await slack.openHome(STRANGER)).text).not.toContain(gate.id);
    await slack.press(LEAD, await slack.openHome(LEAD), 'Approve');
    await eventually(() => /approved by lead.*Nothing waits/s.test(slack.homes.get('U1').text));
    expect(slack.violations).toEqual([]);
  });

  it('shows the effect of an edited attempt on an uncertain write, whose reason is truncated', async () => {
    const { admin } = office.server;
    const { id, run_id, args } = await office.ask({ check: 'false' });
    await admin.approvals.decide(id, { decision: 'approve', args: { ...args, json: { amount: 30 } } });
    await office.server.ended(run_id);
    await admin.runs.retry(run_id);
    const card = await slack.card((await office.server.gate(run_id)).id);
    expect(card.text).toContain('Attempt 1, a different call, took effect.');
    expect(slack.violations).toEqual([]);
  });

  it('refuses a member of another team in a shared channel', async () => {
    const card = await slack.card((await office.ask()).id);
    expect(await replyTo(slack.press(LEAD, card, 'Approve', { foreign: true }))).toContain('does not serve');
  });

  it('answers the URL challenge, but not one that was signed six minutes ago', async () => {
    const challenge = (age: number) =>
      fetch(
        `${office.server.url}/channels/slack/interactions`,
        signedBySlack('{"type":"url_verification","challenge":"c"}', undefined, Math.floor(Date.now() / 1000) - age),
      );
    expect(await (await challenge(0)).json()).toEqual({ challenge: 'c' });
    expect((await challenge(360)).status).toBe(401);
  });

  it('prints a Socket Mode manifest before anything is configured', async () => {
    office.server.write('empty.yaml', '');
    const manifest = (await office.server.cli(['channel', 'setup', 'slack', '--config', 'empty.yaml'])).json();
    expect(manifest.settings).toMatchObject({ socket_mode_enabled: true, interactivity: { is_enabled: true } });
    expect(manifest.features.slash_commands.map(({ command }) => command)).toEqual([
      '/tollgate',
      '/pending',
      '/rework',
      '/run',
      '/cancel',
      '/plan',
      '/mcp',
      '/login',
    ]);
  });
});
