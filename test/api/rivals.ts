/** Ids, and the names that the rules make up. */
const IDS = /\b(?:[a-z]{3,5}_[\da-z]{20}|n-[\da-f]{8})\b/g;

export const idsIn = (value: unknown): string[] => [...new Set(JSON.stringify(value).match(IDS))];

/**
 * Sends a request that names another tenant's things, and its twin, which names things that nobody has.
 * The two must get the same answer. Gives the ids in that answer which the request did not name.
 */
export async function expectNothingThere<Request>(
  request: Request,
  send: (request: Request) => Promise<{ status: unknown; text: string }>,
): Promise<string[]> {
  const theirs = idsIn(request);
  const answerFor = async (ids: string[]) => {
    const swap = (text: string, from: string[], to: string[]) =>
      from.reduce((swapped, id, i) => swapped.replaceAll(id, to[i]), text);
    const { status, text } = await send(JSON.parse(swap(JSON.stringify(request), theirs, ids)));
    const roles = ids.map((_, i) => `ID${i}`);
    return { status, text: swap(text, ids, roles) };
  };
  const answer = await answerFor(theirs);
  if (theirs.length > 0) {
    const twin = await answerFor(theirs.map((id) => id.slice(0, -8) + [...id.slice(-8)].reverse().join('')));
    // What succeeds has made something in the rival's own tenant, with a time and an id of its own.
    const gist = ({ status, text }) => (status === 'ok' || status < 300 ? { status } : { status, text });
    expect(gist(answer)).toEqual(gist(twin));
  }
  return idsIn(answer.text);
}
