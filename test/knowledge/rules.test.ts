import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { parse } from 'yaml';
import { evidenceIn } from '../../core/knowledge/evidence.ts';
import { needOf } from '../../core/knowledge/question.ts';
import { replyFrom } from '../../core/knowledge/replies.ts';
import { chooseByRules } from '../../core/knowledge/rules.ts';
import { passagesOf, statementsOf } from '../../core/knowledge/statements.ts';
import { displayTitle, titleIn } from '../../core/knowledge/titles.ts';

const { documents } = parse(readFileSync('bench/grounding/tuning.yaml', 'utf8'));
const evidence = evidenceIn(
  Object.entries<string>(documents).map(([slug, text]) => ({ text, title: displayTitle([titleIn(text)], slug) })),
).toArray();
const quoted = (question: string) => replyFrom(chooseByRules(needOf(question), evidence)).sentences;
const texts = (document: string) => statementsOf(document).map(({ text }) => text);

it.each([
  ['How long are backups kept?', ['Backups are retained for 35 days in the Frankfurt region.']],
  ['How much does a weekend pass cost?', ['Ticket: Weekend pass; Price: $150; Includes: All three days']],
  ['Are drones allowed?', ['These items are banned:', 'Drones']],
  ['What is Priya’s phone number?', ['Priya Raman is the volunteer coordinator.', 'Her number is 555-0142.']],
  ['What is the deadline for sending our logo?', ['By 15 April, as an SVG file.']],
  ['Please ban @troll', ['Only moderators may ban a member.']],
])('answers %j with no more than it needs', (question, sentences) => expect(quoted(question)).toEqual(sentences));

it.each([
  'How many passes do bronze sponsors get?',
  'How much does a booth cost?',
  'Who is the finance director?',
  'When do the gates close?',
  'How do I ban someone in the Discord app settings?',
  'Please delete the backups.',
  'What is it?',
  '???',
])('refuses %j', (question) => expect(quoted(question)).toEqual([]));

it('quotes only what the documents state, whatever is asked', async () => {
  const words = evidence.flatMap(({ text }) => text.split(' '));
  const stated = new Set(evidence.map(({ text }) => text));
  const question = fc.array(fc.oneof(fc.constantFrom('Who', 'When', 'How many', ...words), fc.string()), {
    maxLength: 4,
  });
  await fc.assert(
    fc.property(question, (parts) => quoted(`${parts.join(' ')}?`).every((sentence) => stated.has(sentence))),
    { seed: 6, numRuns: 150 },
  );
});

it('reads sentences across wrapped lines and abbreviations, without markup or hidden text', () => {
  const document = `---\ntitle: Hidden\n---\n# Top\n\nAsk **Dr. Li** about the\nrota_file. See [the map](https://example.com/m).\n<!-- It is $1. -->\n\nIt is ~~$5~~ $7.`;
  expect(texts(document)).toEqual([
    'Ask Dr. Li about the rota_file.',
    'See the map (https://example.com/m).',
    'It is $7.',
  ]);
});

it('tells a plain heading from a statement that lacks its full stop', () => {
  expect(statementsOf('House rules\n\nDogs are not allowed\n\nWipe your feet\n')).toMatchObject([
    { text: 'Dogs are not allowed', headings: ['House rules'] },
    { text: 'Wipe your feet' },
  ]);
});

it.each(['A b. ', 'word ', '[a](', '* ', '_a', '<!', 'x'])(
  'reads a document of the largest size that only repeats %j',
  (part) => {
    const passages = passagesOf(statementsOf(`Start ${part.repeat(999_000 / part.length)}`));
    expect(passages.every(({ length }) => length <= 1400)).toBe(true);
    expect(passages[0]).toContain('Start');
  },
);

it.each([
  [['Company Overview'], 'a/b.md', 'Company Overview'],
  [['CI/CD in 2027'], '7', 'CI/CD in 2027'],
  [['doc_12'], 'budget-2027.pdf', 'Budget 2027'],
  [['/var/kb/staff_roles_and_contacts.md'], '7', 'Staff Roles And Contacts'],
  [['C:\\kb\\Discord community rules.txt'], '7', 'Discord Community Rules'],
  [[], 's3://bucket/tenants/42/hr-faq.pdf?sig=abc', 'HR FAQ'],
  [['doc_8f3a9c21d4e7b6'], '9b2f1c3e-77aa-4c1d-9e0b-5d6f7a8b9c0d', 'Untitled document'],
  [['Rules <!channel>\n@everyone'], 'x', 'Rules !channel everyone'],
])('shows %j at %j as %j', (given, location, title) => expect(displayTitle(given, location)).toBe(title));
