import { stage } from '../support/stage.ts';

const s = stage(() => ({
  members: {
    ada: { role: 'operator', departments: ['finance'] },
    olu: { role: 'operator' },
    vic: { role: 'viewer' },
  },
}));
let kb;
beforeAll(async () => {
  kb = s.server.admin.kb;
  await kb.collections.save('handbook');
});
const answer = async (question: string, from = kb) => (await from.ask({ question })).text;
const NOT_THERE = 'I do not see that in the connected knowledgebase.';

/** A one-page PDF. Readers rebuild its missing table of offsets. */
function pdf(...lines: string[]): Buffer {
  const stream = `BT /F1 10 Tf 14 TL 40 700 Td ${lines.map((line) => `(${line}) Tj T*`).join(' ')} ET`;
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    '<< /Type /Pages /Kids [3 0 R] /Count 1 >>',
    '<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>',
    `<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
  ];
  const body = objects.map((object, i) => `${i + 1} 0 obj\n${object}\nendobj\n`).join('');
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<< /Root 1 0 R >>\n%%EOF`);
}

it('reads HTML without its scripts and hidden parts, and PDF across its line breaks', async () => {
  const text = `<title>Canteen &amp; Bar</title><script>Soup costs $1.</script><p hidden>Soup costs $2.</p>
    <h2>Menu</h2><table><tr><th>Dish<th>Price<tr><td>Soup<td>$4<tr><td>Pie<td>$6</table>`;
  await kb.documents.save('handbook', 'canteen.html', { text });
  expect(await answer('How much is soup?')).toBe('Dish: Soup; Price: $4\n\nSource: Canteen & Bar');
  const base64 = pdf('Visitor badges expire', 'after 12 hours.').toString('base64');
  await kb.documents.save('handbook', 'site/visitor-guide.pdf', { base64 });
  expect(await answer('When do badges expire?')).toBe('Visitor badges expire after 12 hours.\n\nSource: Visitor Guide');
});

it('browses, replaces and deletes documents in folders, and forgets what they said', async () => {
  const slug = 'automation/night jobs/über.md';
  await kb.documents.save('handbook', 'automation.md', { text: 'Robots help.' });
  await kb.documents.save('handbook', 'automation/a.txt', { text: 'Cron is used.' });
  await kb.documents.save('handbook', slug, { text: '# Jobs\n\nThe sweeper starts at 01:00.' });
  await kb.documents.save('handbook', slug, { text: '# Jobs\n\nThe sweeper starts at 03:00.' });
  const first = await kb.documents.list('handbook', { folder: 'automation', limit: 1 });
  const second = await kb.documents.list('handbook', { folder: 'automation', cursor: first.next_cursor });
  expect([...first.items, ...second.items].map((one) => one.slug)).toEqual(['automation/a.txt', slug]);
  expect((await kb.search({ query: 'sweepers' })).items).toEqual([
    { collection: 'handbook', slug, title: 'Jobs', text: 'Jobs\nThe sweeper starts at 03:00.' },
  ]);
  await kb.documents.delete('handbook', slug);
  expect(await answer('When does the sweeper start?')).toBe(NOT_THERE);
  await expect(kb.documents.get('handbook', slug)).rejects.toMatchObject({ status: 404 });
});

it('takes a file of 11 MB, and names the limit to a larger one', async () => {
  const padded = (megabytes: number) => {
    const file = pdf('Large files are welcome.')
      .toString()
      .replace('\n', `\n%${'x'.repeat(megabytes * 2 ** 20)}\n`);
    return kb.documents.save('handbook', 'large.pdf', { base64: Buffer.from(file).toString('base64') });
  };
  expect(await padded(11)).toMatchObject({ format: 'pdf', characters: 24 });
  await expect(padded(13)).rejects.toMatchObject({ status: 413, message: expect.stringContaining('16 MB') });
});

it('answers from deep in a long document', async () => {
  const text = `${'Routine matters are noted here.\n\n'.repeat(2000)}The vault code changes every 9 days.`;
  await kb.documents.save('handbook', 'long.txt', { text });
  expect(await answer('How often does the vault code change?')).toContain('every 9 days.');
});

it.each(['\r', '\r\n'])('reads a document whose lines end in %j', async (end) => {
  await kb.documents.save('handbook', 'ends.md', {
    text: `# Lockers${end}${end}Lockers are emptied on Fridays.${end}`,
  });
  expect(await answer('When are lockers emptied?')).toBe('Lockers are emptied on Fridays.\n\nSource: Lockers');
});

it.each([
  ['nul.md', { text: 'a\0' }, 'it holds a NUL'],
  ['a/../b.md', { text: 'x' }, 'A slug is like'],
  ['empty.md', { text: '\n' }, 'no text to quote'],
  ['scan.pdf', { base64: pdf().toString('base64') }, 'no text to quote'],
  ['broken.pdf', { base64: 'AAAA' }, 'cannot be read as PDF'],
  ['misnamed.md', { base64: pdf('x').toString('base64') }, 'This is not markdown'],
  ['latin.txt', { base64: '6Q==' }, 'not valid UTF-8'],
  ['huge.txt', { text: 'x'.repeat(1_000_001) }, 'over 1,000,000 characters'],
  ['both.md', { text: 'x', base64: 'eA==' }, 'Give either'],
])('refuses %s, and says why', (slug, upload, why) =>
  expect(kb.documents.save('handbook', slug, upload)).rejects.toThrow(why),
);

it('keeps a department’s collection from everyone else, through routes, tools and memory', async () => {
  const [ada, olu, vic] = await Promise.all(['ada', 'olu', 'vic'].map((name) => s.server.as(name)));
  await ada.kb.collections.save('ledger', { departments: ['finance'] });
  await ada.kb.documents.save('ledger', 'bonus.md', { text: 'The bonus pool is $90,000.' });
  expect(await answer('How much is the bonus pool?', ada.kb)).toContain('$90,000');
  expect(await answer('How much is the bonus pool?', olu.kb)).toBe(NOT_THERE);
  expect((await olu.kb.collections.list()).items.map(({ name }) => name)).toEqual(['handbook']);
  expect((await ada.memory.search({ query: 'bonus' })).items).toEqual([]);
  for (const [status, attempt] of [
    [404, () => olu.kb.documents.get('ledger', 'bonus.md')],
    [404, () => olu.kb.documents.list('ledger')],
    [404, () => olu.kb.search({ query: 'bonus', collections: ['ledger'] })],
    [404, () => olu.kb.documents.save('ledger', 'x.md', { text: 'x' })],
    [404, () => olu.kb.collections.delete('ledger')],
    [409, () => olu.kb.collections.save('ledger')],
    [403, () => vic.kb.documents.save('handbook', 'x.md', { text: 'x' })],
    [403, () => vic.kb.documents.delete('handbook', 'automation.md')],
  ] as const)
    await expect(attempt()).rejects.toMatchObject({ status });

  const steps = [{ id: 'read', tool: 'kb.get_document', args: { collection: 'ledger', slug: 'bonus.md' } }];
  expect((await s.server.ended(await s.server.run({ steps }, {}, ada))).status).toBe('succeeded');
  expect((await s.server.ended(await s.server.run({ steps }, {}, olu))).error.message).toContain(
    'no collection ledger',
  );

  await ada.kb.collections.delete('ledger');
  expect(await ada.kb.collections.save('ledger')).toMatchObject({ documents: 0 });
  expect((await olu.kb.search({ query: 'bonus' })).items).toEqual([]);
});

it('is filled and asked from the command line', async () => {
  const cli = (...args: string[]) => s.server.cli(args, { TOLLGATE_URL: s.server.url });
  s.server.write('papers/hr/parking.md', '# Parking\n\nA permit costs $40 a month.');
  s.server.write('papers/bad.pdf', 'not a PDF');
  s.server.write('papers/.git/notes.md', 'Hidden.');
  const uploaded = await cli('kb', 'upload', 'handbook', 'papers', '--json');
  expect([uploaded.code, uploaded.json()]).toMatchObject([
    1,
    { items: [{ slug: 'hr/parking.md' }], failed: [{ file: 'papers/bad.pdf' }] },
  ]);
  expect(await cli('kb', 'ask', 'How much is a parking permit?')).toMatchObject({
    code: 0,
    stdout: 'A permit costs $40 a month.\n\nSource: Parking\n',
  });
  expect((await cli('kb', 'delete', 'handbook')).stderr).toContain('--all');
  await cli('memory', 'add', 'Renew the permit in May');
  expect((await cli('memory', 'search', 'permits')).stdout).toContain('member:admin  Renew the permit in May');
});
