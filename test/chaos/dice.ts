import { createHash } from 'node:crypto';

/** Choices that depend only on the seed and a subject, so the order in which things happen to run changes none. */
export function dice(...subject: (string | number)[]) {
  let throws = 0;
  const fraction = () =>
    createHash('sha256')
      .update(`${subject.join(' ')} ${throws++}`)
      .digest()
      .readUInt32BE() /
    2 ** 32;
  const between = (least: number, most: number) => least + Math.floor(fraction() * (most - least + 1));
  return {
    between,
    chance: (odds: number) => fraction() < odds,
    pick: <T>(items: readonly T[]) => items[between(0, items.length - 1)],
    shuffle: <T>(items: readonly T[]) =>
      items
        .map((item) => ({ item, place: fraction() }))
        .sort((a, b) => a.place - b.place)
        .map(({ item }) => item),
  };
}
export type Dice = ReturnType<typeof dice>;
