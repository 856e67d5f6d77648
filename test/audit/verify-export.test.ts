import * as fc from 'fast-check';
import { withHash } from '../../core/audit/receipts.ts';
import { readPublicKeys, verifyExport } from '../../core/audit/verify.ts';
import { canonical } from '../../core/json.ts';
import { newSigner, receiptFacts, signer } from '../store/stores.ts';

const keys = readPublicKeys(signer.public_key);
const SETTINGS = { seed: 7411, numRuns: 200 };

/** Each receipt's reason, and whether it ends a commit and so is signed. */
const Chain = fc.array(fc.record({ reason: fc.string({ unit: 'binary' }), signed: fc.boolean() }), {
  minLength: 2,
  maxLength: 8,
});

function exportOf(chain: { reason: string; signed: boolean }[], by = signer): string[] {
  let previous = null;
  const rows = chain.map(({ reason, signed }, i) => {
    const receipt = withHash({ ...receiptFacts(`apr_${i}`), rule_reason: reason, seq: i + 1, previous });
    previous = receipt.hash;
    return { ...receipt, signature: signed || i === chain.length - 1 ? by.sign(receipt.hash) : undefined };
  });
  return [...rows, by.trailer('a/b/c', rows.length, previous, '2027-01-01T00:00:00.000Z')].map(canonical);
}

const forAll = (check: (lines: string[], i: number, n: number) => Promise<void>) =>
  fc.assert(
    fc.property(Chain, fc.nat(), fc.nat(), (chain, i, n) => check(exportOf(chain), i % chain.length, n)),
    SETTINGS,
  );

it('accepts every untouched export, also with a byte-order mark and Windows line ends', () =>
  forAll(async (lines) => {
    const saved = `\ufeff${lines.join('\r\n')}\r\n`.split('\n');
    expect(await verifyExport(saved, keys)).toMatchObject({ valid: true, receipts: lines.length - 1 });
  }));

it.each<[string, (lines: string[], i: number) => string[]]>([
  ['edited', (lines, i) => lines.with(i, lines[i].replace('"actor":"admin"', '"actor":"other"'))],
  ['given a second actor', (lines, i) => lines.with(i, lines[i].replace('{', '{"actor":"other",'))],
  ['dropped', (lines, i) => lines.toSpliced(i, 1)],
  ['swapped with the next', (lines, i) => lines.toSpliced(i, 2, lines[i + 1], lines[i])],
  ['cut off with all after it', (lines, i) => lines.slice(0, i)],
  ['cut out with all up to the trailer', (lines, i) => [...lines.slice(0, i), lines.at(-1)]],
])('names a row that was %s', (_, tamper) =>
  forAll(async (lines, i) => {
    expect(await verifyExport(tamper(lines, i), keys)).toMatchObject({ valid: false, row: i + 1 });
  }),
);

it('notices any one changed character', () =>
  forAll(async (lines, _, n) => {
    const text = lines.join('\n');
    const at = n % text.length;
    const changed = text.slice(0, at) + (text[at] === '7' ? '8' : '7') + text.slice(at + 1);
    expect((await verifyExport(changed.split('\n'), keys)).valid).toBe(false);
  }));

it('refuses a chain that was rewritten and signed with another key under the real key’s id', async () => {
  const forger = Object.assign(newSigner(), { key_id: signer.key_id });
  await fc.assert(
    fc.property(Chain, async (chain) => {
      expect(await verifyExport(exportOf(chain, forger), keys)).toMatchObject({ valid: false, row: 1 });
    }),
    SETTINGS,
  );
});

it('accepts an export with no receipts, but not an empty file', async () => {
  expect(await verifyExport(exportOf([]), keys)).toMatchObject({ valid: true, receipts: 0 });
  expect(await verifyExport([], keys)).toMatchObject({ valid: false, row: 1 });
});

it('says what to do about a key file that is empty or damaged', () => {
  for (const pem of ['', signer.public_key.replace(/\n.{8}/, '\n')])
    expect(() => readPublicKeys(pem)).toThrow('tollgate audit key');
});
