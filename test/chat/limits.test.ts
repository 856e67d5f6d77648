import * as fc from 'fast-check';
import { discordMessage } from '../../channels/discord/render.ts';
import { homeView, slackMessage } from '../../channels/slack/render.ts';
import { telegramMessage } from '../../channels/telegram/render.ts';
import { approvalCard } from '../../core/chat/cards.ts';
import { discordView, discordViolations } from './stand-ins/discord.ts';
import { slackView, slackViolations } from './stand-ins/slack.ts';
import { telegramView, telegramViolations } from './stand-ins/telegram.ts';
import { pieces } from '../../core/chat/fit.ts';

const SEED = { seed: 20270102, numRuns: 150 };
const LINK = `https://tollgate.example.com/cards/${'a'.repeat(32)}`;

const awkward = fc.constantFrom(
  ...'&<>_*~`"\\\n @:',
  '```',
  '😀',
  '\ud83d',
  '\0',
  '\u202e',
  '@everyone',
  '<!channel>',
  '<@U1>',
  '[a](http://b.example)',
  '</pre>',
);
const short = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.array(awkward, { maxLength: 8 }).map((parts) => parts.join('')),
);
const text = fc.oneof(
  short,
  fc.tuple(short, fc.nat(3000)).map(([part, times]) => part.repeat(times)),
);

const approvals = (words: fc.Arbitrary<string>, mostFields: number) =>
  fc
    .record({
      title: words,
      summary: fc.option(words),
      fields: fc.array(fc.record({ label: words, value: words }), { maxLength: mostFields, size: 'max' }),
      reason: words,
      requested_by: words,
      args: fc.dictionary(words, words, { maxKeys: 3, noNullPrototype: true }),
      supersedes: fc.option(fc.constant('apr_0')),
      votes: fc.array(fc.record({ member: words }), { maxLength: 3 }),
    })
    .map((parts) => ({
      ...{
        id: `apr_${'0'.repeat(20)}`,
        run_id: 'run_1',
        tool: 'http.post',
        status: 'pending',
        risk: 'high',
        quorum: 4,
      },
      ...{
        choices: [],
        decisions: ['approve', 'reject', 'rework'],
        spend: { cost: 0, tokens: 0, caps: [] },
        expires_at: '2027-01-05T00:00:00Z',
      },
      ...parts,
    }));

const PLATFORMS = [
  { name: 'Slack', render: slackMessage, view: slackView, violations: slackViolations },
  { name: 'Discord', render: discordMessage, view: discordView, violations: discordViolations },
  { name: 'Telegram', render: telegramMessage, view: telegramView, violations: telegramViolations },
];

const LINKS = { whole: LINK, public_url: 'https://tollgate.example.com' };

describe.each(PLATFORMS)('$name', ({ render, view, violations }) => {
  it('fits any approval within its limits, with its buttons, pinging nobody and linking only to its request and the whole', async () => {
    await fc.assert(
      fc.property(approvals(text, 12), (approval: any) => {
        const payload = render(approvalCard(approval, 0, LINKS));
        const shown = view(payload);
        expect(violations(payload)).toEqual([]);
        expect([shown.buttons.length, shown.pings]).toEqual([3, []]);
        expect(shown.links.filter((link) => link !== LINK)).toEqual([`${LINKS.public_url}/#/approvals/${approval.id}`]);
        if (shown.text.includes('[cut]')) expect(shown.links).toContain(LINK);
      }),
      SEED,
    );
  });

  it('shows arguments that parse back to exactly what will run, or says that they are cut', async () => {
    let whole = 0;
    await fc.assert(
      fc.property(approvals(text, 0), (approval: any) => {
        const shown = view(
          render(
            approvalCard({ ...approval, title: 'T', summary: null, args: { all: approval.args } }, 0, { whole: LINK }),
          ),
        );
        const json = /^\{\n.*?^\}/ms.exec(shown.text)?.[0];
        if (!json) return void expect(shown.links).toEqual([LINK]);
        expect(JSON.parse(json)).toEqual({ all: approval.args });
        whole++;
      }),
      SEED,
    );
    expect(whole).toBeGreaterThan(20);
  });

  it('gives any named decisions a labelled button each, within its limits', async () => {
    const name = fc.oneof(fc.stringMatching(/^\w{1,30}$/), fc.constantFrom('_', 'x'.repeat(30)));
    await fc.assert(
      fc.property(approvals(short, 0), fc.uniqueArray(name, { minLength: 1, maxLength: 10 }), (approval, choices) => {
        const payload = render(approvalCard({ ...approval, source: 'wait', choices } as any, 0, LINKS));
        expect(violations(payload)).toEqual([]);
        expect(view(payload).buttons.filter(({ label }) => label.trim())).toHaveLength(choices.length + 1);
      }),
      SEED,
    );
  });

  it('carries a long reply whole, in several messages', async () => {
    await fc.assert(
      fc.property(text, (reply) => {
        const parts = pieces(reply.slice(0, 4000).toWellFormed());
        expect(parts.join('').replace(/\s/g, '')).toBe(reply.slice(0, 4000).toWellFormed().replace(/\s/g, ''));
        for (const body of parts) expect(view(render({ title: 'T', body, tone: 'quiet' })).text).not.toContain('[cut]');
      }),
      SEED,
    );
  });

  it('fits any note', async () => {
    await fc.assert(
      fc.property(
        text,
        text,
        (title, body) => void expect(violations(render({ title, body, tone: 'quiet' }))).toEqual([]),
      ),
      SEED,
    );
  });
});

it('fits a full App Home within Slack’s hundred blocks', async () => {
  const [approval]: any[] = await fc.sample(approvals(fc.constant('x'.repeat(5000)), 0), SEED);
  const card = approvalCard(
    { ...approval, summary: 's', args: { a: 'x'.repeat(5000) }, fields: [{ label: 'a', value: 'b' }] },
    0,
    LINKS,
  );
  const note = { title: 'T', body: 'b', tone: 'quiet' as const };
  expect(slackViolations(homeView([note, ...Array(10).fill(card), note]), 100)).toEqual([]);
});
