import { EventFeed } from '../../store/feed.ts';

const events = (...seqs: number[]) => seqs.map((seq) => ({ seq }) as any);

it('asks the store once for all the streams at one place, and again after news', async () => {
  const feed = new EventFeed();
  let queries = 0;
  const fetch = () => feed.load(4, async () => events(5, 6).slice(0, ++queries));
  const early = [fetch(), fetch(), fetch()];
  feed.invalidate();
  expect(await Promise.all([...early, fetch()])).toEqual([events(5), events(5), events(5), events(5, 6)]);
  await fetch();
  expect(queries).toBe(3);
});

it('gives nothing if events are missing, or if there may be more', async () => {
  const feed = new EventFeed();
  expect(await feed.load(4, async () => [])).toEqual([]);
  expect(await feed.load(4, async () => events(5, 7))).toBeUndefined();
  expect(
    await feed.load(0, async (limit) => events(...Array.from({ length: limit }, (_, n) => n + 1))),
  ).toBeUndefined();
});
