import { setTimeout as sleep } from 'node:timers/promises';
import { LEAD, openOffice } from '../test/chat/office.ts';
import { Discord } from '../test/chat/stand-ins/discord.ts';
import { Slack } from '../test/chat/stand-ins/slack.ts';
import { Telegram } from '../test/chat/stand-ins/telegram.ts';
import { eventually } from '../test/support/wait.ts';
import { inParallel, median, sampled, timed } from './measure.ts';

const BURST = 1000;
/** Slack allows about one post a second. The default squeezes that, so that the burst takes seconds and not 17 minutes. */
const POSTS_A_SECOND = Number(process.env.POSTS_A_SECOND ?? 50);

async function latencies(platform) {
  const office = await openOffice([platform]);
  let [postedAt, wroteAt] = [[], 0];
  platform.trouble = () => void postedAt.push(Date.now());
  office.world.on('/effect', () => ({ at: (wroteAt = performance.now()) }));
  const samples = await sampled(80, async () => {
    postedAt = [];
    const gate = await office.ask({ args: { url: `${office.world.url}/effect` } }, { name: 'timed' });
    const card = await platform.card(gate.id);
    const toCard = postedAt[0] - Date.parse(gate.requested_at);
    const pressedAt = performance.now();
    await platform.press(LEAD, card, 'Approve');
    await eventually(() =>
      platform.messages.find(({ text }) => text.includes('succeeded') && text.includes(gate.run_id)),
    );
    // Discord's client allows 50 requests a second, which back-to-back runs would pass.
    await sleep(100);
    return { toCard, toEffect: wroteAt - pressedAt };
  });
  await office.close();
  const warm = samples.slice(20);
  return {
    'approval to card, ms': median(warm.map(({ toCard }) => toCard)),
    'click to effect, ms': median(warm.map(({ toEffect }) => toEffect)),
  };
}

async function burst() {
  const slack = new Slack();
  const office = await openOffice([slack]);
  let [second, used, refusals, heldUntil, early] = [0, 0, 0, 0, 0];
  slack.trouble = () => {
    const now = Date.now();
    if (now < heldUntil) early++;
    if (now - second >= 1000) [second, used] = [now, 0];
    if (++used <= POSTS_A_SECOND) return undefined;
    [refusals, heldUntil] = [refusals + 1, now + 1000];
    return { retry_after: 1 };
  };
  const steps = [{ id: 'pay', tool: 'http.post', args: { url: office.world.url } }];
  await office.server.admin.automations.save('burst', { name: 'burst', steps });
  const cardIds = () => slack.messages.map(({ buttons }) => buttons[0].action);
  const took = await timed(async () => {
    await inParallel(BURST, 32, () => office.server.admin.runs.start('burst'));
    await eventually(() => new Set(cardIds()).size === BURST, (3000 * BURST) / POSTS_A_SECOND + 60_000);
  });
  await sleep(3000);
  await office.close();
  const distinct = new Set(cardIds()).size;
  return {
    seconds: Math.round(took / 1000),
    lost: BURST - distinct,
    repeated: slack.messages.length - distinct,
    '429s': refusals,
    'sent before Retry-After': early,
  };
}

export async function chat() {
  const results = {};
  for (const platform of [new Slack(), new Discord(), new Telegram()])
    results[platform.name] = await latencies(platform);
  return { ...results, [`${BURST} approvals on Slack`]: await burst() };
}
