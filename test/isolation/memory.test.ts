import { startMemoryScenarios } from './memory-scenarios.ts';

const LOOP_LIMIT = "The loop's results are larger than the limit of 32 MB.";

let scenarios: Awaited<ReturnType<typeof startMemoryScenarios>>;
// Each case has a server of its own, because the cap kills it, and earlier cases leave idle child processes behind.
beforeEach(async () => void (scenarios = await startMemoryScenarios()));
afterEach(() => scenarios?.stop());

// Past 600 MB in all its processes, the server is killed, and the outcome says so.
it.each([
  ['a 600 KB PDF that inflates to 600 MB', 'exceeded its memory limit'],
  ['a loop of 100 HTTP reads of 7 MB, beside one of 100 reads of 100 KB', `${LOOP_LIMIT} | succeeded`],
  ['a loop of 100 file reads of 7 MB', LOOP_LIMIT],
  ['a loop of 100 function results of 7 MB', LOOP_LIMIT],
  ['a 40 MB message from an MCP server, beside a small one', 'larger than the limit of 16 MB. | succeeded'],
  ['a model response with no end', 'larger than the limit of 48 MB'],
] as const)('stays under the memory cap with %s', async (name, expected) => {
  expect((await scenarios.runUnderCap(name)).outcome).toContain(expected);
});

it('refuses an output that reads 84 MB, and serves each result of that run on request', async () => {
  const { outcome } = await scenarios.runUnderCap('an output that reads 12 results of 7 MB', Infinity);
  expect(outcome).toContain('larger than the limit of 64 MB');

  const { runs } = scenarios.server.admin;
  const [{ id }] = (await runs.list({ limit: 1 })).items;
  const omitted = (await runs.get(id)).steps.filter((step) => step.result_omitted);
  expect(omitted).toHaveLength(7);
  const { steps } = await runs.get(id, { result_of: omitted[0].id });
  expect(steps.find((step) => step.id === omitted[0].id).result).toMatchObject({ status: 200 });
});
