import { randomBytes } from 'node:crypto';
import * as fc from 'fast-check';
import { sql } from 'kysely';
import { DataKey } from '../../core/sealing/cipher.ts';
import { COLUMNS, SEALED_TABLES } from '../../store/sealing/columns.ts';
import { keyFile } from '../../tools/sealing/key-file.ts';
import { receiptFacts } from '../store/stores.ts';
import { POSTGRES_URL } from '../support/postgres.ts';
import { note, run, sealedStores } from './sealed.ts';

const s = sealedStores();

describe('the declaration', () => {
  const catalogue = async (text: string) => (await sql.raw<any>(text).execute(s.backend.db)).rows;

  it('says of every text column whether it is sealed or plain, and names no other', async () => {
    const columns = await catalogue(
      POSTGRES_URL
        ? `SELECT table_name AS owner, column_name AS name, data_type AS type FROM information_schema.columns
           WHERE table_schema = current_schema()`
        : `SELECT t.name AS owner, c.name, c.type FROM pragma_table_list t, pragma_table_info(t.name) c
           WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite_%'`,
    );
    const declared = Object.entries(COLUMNS).flatMap(([table, { key, owner, sealed, lookup, plain }]) =>
      [...key, ...owner, ...sealed, ...lookup, ...plain].map((column) => `${table}.${column}`),
    );
    const names = (some: any[]) => some.map(({ owner, name }) => `${owner}.${name}`);
    const texts = names(columns.filter(({ name, type }) => /text|char|json/i.test(type) && name !== 'tenant_id'));
    expect(texts).toContain('runs.input');
    expect(texts.filter((name) => !declared.includes(name))).toEqual([]);
    expect(declared.filter((name) => !names(columns).includes(name))).toEqual([]);
    expect(new Set(declared).size).toBe(declared.length);
    expect(columns.filter(({ owner }) => owner !== 'migrations' && !COLUMNS[owner])).toEqual([]);
  });

  it('binds values to a key that names one row', async () => {
    // Both stores refuse this unless a unique index has just these columns.
    const upsert = (table: string, key: string[]) =>
      catalogue(
        `INSERT INTO ${table} (tenant_id) SELECT '' WHERE 1 = 0 ON CONFLICT (tenant_id, ${key}) DO NOTHING`,
      ).then(
        () => 'unique',
        ({ message }) => `${table}: ${message}`,
      );
    for (const { name, key } of SEALED_TABLES.values()) expect(await upsert(name, key)).toBe('unique');
    expect(await upsert('steps', ['run_id'])).toMatch('ON CONFLICT');
  });
});

it('opens any text with its own binding, and with no other, and no altered one', async () => {
  const key = new DataKey(1, randomBytes(32));
  const part = fc.constantFrom('a', 'b', 'a","b', '');
  const binding = fc.record({
    tenant_id: part,
    kind: part,
    id: fc.option(fc.array(part, { maxLength: 2 }), { nil: undefined }),
  });
  await fc.assert(
    fc.property(fc.string({ unit: 'binary' }), binding, binding, fc.nat(), (text, mine, other, at) => {
      const sealed = key.seal(text, mine);
      expect(key.open(sealed, mine)).toBe(text);
      expect(key.open(sealed, other)).toBe(JSON.stringify(mine) === JSON.stringify(other) ? text : undefined);
      expect(key.seal(text, mine) === sealed).toBe(mine.id === undefined);
      const bytes = Buffer.from(sealed.slice('sealed:1:'.length), 'base64url');
      bytes[at % bytes.length] ^= 1;
      expect(key.open(`sealed:1:${bytes.toString('base64url')}`, mine)).toBeUndefined();
    }),
    { seed: 8 },
  );
});

it('keeps plaintext, and adds nothing to its queries, when no key is set', async () => {
  const store = await s.open({ masters: [] });
  await store.write((tx) => tx.runs.add(run('a', { card: 'visa' }), 1));
  expect(await s.raw(store, 'SELECT input FROM runs WHERE MINE')).toEqual([{ input: '{"card":"visa"}' }]);
  expect((store.read.memory as any).db.getExecutor().plugins).toEqual([]);
});

describe('a stored value', () => {
  let store;
  beforeEach(async () => {
    store = await s.open();
    await store.write(async (tx) => {
      for (const id of ['a', 'b']) await tx.runs.add(run(id, { of: id }), 1);
      await tx.memory.add([note('mem_1', 'My diary', 'member:ada')]);
    });
    expect((await store.read.runs.find('a')).input).toEqual({ of: 'a' });
  });

  it.each([
    ['another row', `(SELECT input FROM runs WHERE MINE AND id = 'b')`, 'runs.input of a does not open'],
    ['another column', 'state', 'runs.input of a does not open'],
    ['plaintext', `'{"of":"mallory"}'`, 'runs.input of a is not sealed'],
    ['a cut one', 'substr(input, 1, 20)', 'runs.input of a does not open'],
    ['an unknown key’s', `replace(input, 'sealed:1:', 'sealed:7:')`, 'data key 7'],
  ])('is refused when it is replaced by %s', async (_, value, message) => {
    await s.raw(store, `UPDATE runs SET input = ${value} WHERE MINE AND id = 'a'`);
    await expect(store.read.runs.find('a')).rejects.toThrow(message);
    await expect((await s.open()).read.runs.find('a')).rejects.toThrow(message);
    expect((await store.read.runs.find('b')).input).toEqual({ of: 'b' });
  });

  it('does not open for another tenant, even one with the same master key and a copy of the data key', async () => {
    const other = await s.open({ org_id: `${s.org_id}-2` });
    await s.raw(store, `UPDATE runs SET tenant_id = '${other.tenant_id}' WHERE MINE`);
    await expect(other.read.runs.find('a')).rejects.toThrow('does not open');
    const [{ wrapped }] = await store.read.dataKeys.all();
    await s.raw(other, `UPDATE data_keys SET wrapped = '${wrapped}' WHERE MINE`);
    await expect(s.open({ org_id: `${s.org_id}-2` })).rejects.toThrow('cannot be unwrapped');
  });

  it('does not open for another owner', async () => {
    await s.raw(store, `UPDATE chunks SET scope = 'member:eve' WHERE MINE`);
    await expect(store.read.memory.find(['member:eve'], ['mem_1'])).rejects.toThrow('mem_1/member:eve does not open');
  });

  it('cannot be let in by a made-up record that sealing has yet to finish', async () => {
    const pass = JSON.stringify({ version: 1, is_first: true, table: 'runs', after: null });
    await s.raw(store, `INSERT INTO resealing VALUES ('${store.tenant_id}', 1, '${pass}')`);
    await expect(s.open()).rejects.toThrow('resealing.state of 1 is not sealed');
  });

  it('is never written or compared by a statement that could not seal it', async () => {
    const attempts: [(runs: any) => any, string][] = [
      [(runs) => runs.update().set({ input: '{}' }).where('status', '=', 'running'), 'bound to its row'],
      [
        (runs) =>
          runs
            .update()
            .set({ input: sql`'{}'` })
            .where('id', '=', 'a'),
        'cannot compute',
      ],
      [(runs) => runs.update().set({ id: 'c' }).where('id', '=', 'a'), 'bound to runs.id'],
      [(runs) => runs.select().select('id').where('input', 'like', '%a%'), 'cannot compare'],
      [(runs) => runs.select().select('input as given'), 'its own name'],
    ];
    for (const [attempt, message] of attempts)
      await expect(store.write((tx) => attempt(tx.runs).execute())).rejects.toThrow(message);
    const inserting = store.write((tx) => tx.memory.db.insertInto('novelties').values({ id: 1 }).execute());
    await expect(inserting).rejects.toThrow('does not know the table novelties');
  });
});

describe('no key, no read', () => {
  it.each([
    ['no sealing', () => [], 'The store is sealed, and this process has no key'],
    ['another key', () => [s.newMaster()], 'this is not the key that wrapped it'],
    ['a missing file', () => [keyFile(`${s.folder}/lost.key`)], 'lost.key does not exist'],
    ['a file that is no key', () => [s.newMaster('hunter2')], 'must hold 32 bytes in base64'],
  ])('refuses to open with %s', async (_, masters, message) => {
    await s.open();
    await expect(s.open({ masters: masters() })).rejects.toThrow(message);
  });

  it('refuses a store that has lost its keys, and does not seal it twice', async () => {
    const store = await s.open();
    await store.write((tx) => tx.emit('run.started', {}));
    await s.raw(store, 'DELETE FROM data_keys WHERE MINE');
    await expect(s.open()).rejects.toThrow('data key (1) is missing');
    await s.raw(store, `UPDATE tenants SET data_key = NULL WHERE id = '${store.tenant_id}'`);
    await expect(s.open()).rejects.toThrow('names no current data key');
  });

  it('seals nothing with a master key that cannot unwrap', async () => {
    const unwrap = () => Promise.reject(new Error('AccessDenied'));
    await expect(s.open({ masters: [{ ...s.master, unwrap }] })).rejects.toThrow(
      'cannot wrap a data key: AccessDenied',
    );
    await s.open({ masters: [] });
  });
});

describe('turning sealing on', () => {
  const document: any = { collection: 'kb', slug: 'a.md', text: 'sealed:1:looks-sealed-already' };
  async function plaintextStore() {
    const plain = await s.open({ masters: [] });
    await plain.write(async (tx) => {
      for (let n = 0; n < 250; n++)
        await tx.runs.add(run(`run_${n}`, { secret: `zebra${n}` }), tx.emit('run.started', {}));
      tx.record({ ...receiptFacts('apr_1'), reason: 'zebra' } as any);
      await tx.triggers.turns.add({ run_id: 'run_1', key: 'zebra', position: 1 });
      await tx.memory.add([note('mem_1', 'A zebra grazes', 'tenant', 'zebra'), note('mem_2', 'zebras, deleted')]);
      await tx.memory.remove(['mem_2']);
      await tx.knowledge.collections.save({ name: 'kb' } as any);
      await tx.knowledge.documents.save(document);
    });
    return plain;
  }
  async function expectWhole({ read }) {
    expect(await read.runs.open()).toHaveLength(250);
    expect((await read.runs.find('run_249')).input).toEqual({ secret: 'zebra249' });
    expect(await read.triggers.turns.line('zebra')).toEqual(['run_1']);
    expect(await read.memory.rankByKeywords(['tenant'], ['zebra'])).toHaveLength(1);
    expect(await read.knowledge.documents.find('kb', 'a.md')).toEqual(document);
    expect(await read.dataKeys.passes.current()).toBeUndefined();
  }

  it('seals what is there, leaves receipts as they were, and stops a process that has no key', async () => {
    const plain = await plaintextStore();
    const receipts = await plain.read.receipts.list(0, 9);
    if (!POSTGRES_URL) expect(s.bytes()).toContain('zebra');
    const stores = await Promise.all([s.open(), s.open({ backend: await s.connect() })]);
    for (const store of stores) await expectWhole(store);
    expect(await stores[0].read.receipts.list(0, 9)).toEqual(receipts);
    for (const table of ['runs', 'receipts', 'turns', 'chunks'])
      expect(JSON.stringify(await s.raw(plain, `SELECT * FROM ${table} WHERE MINE`))).not.toContain('zebra');
    if (!POSTGRES_URL) expect(s.bytes().includes('zebra')).toBe(false);
    await expect(plain.write((tx) => tx.runs.add(run('late'), 1))).rejects.toThrow('this process has no key');
  });

  it('carries on from wherever it was cut short', async () => {
    await plaintextStore();
    const onProgress = () => {
      throw new Error('Cut short');
    };
    let [store, cuts] = [undefined, -1];
    for (; !store; cuts++) {
      store = await s.open({ onProgress }).catch(({ message }) => void expect(message).toBe('Cut short'));
      await expect(s.open({ masters: [] })).rejects.toThrow('has no key');
    }
    expect(cuts).toBeGreaterThan(8);
    await expectWhole(store);
  });
});
