import { globSync, readFileSync } from 'node:fs';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';

// Made by scripts/record-histories.js. Those at the top level are from version 0.1.0.
const DIRECTORY = 'test/fixtures/histories';
const files = globSync('**/*.json', { cwd: DIRECTORY });
const readHistory = (file: string) => JSON.parse(readFileSync(`${DIRECTORY}/${file}`, 'utf8'));

beforeAll(() => {
  Runtime.install({
    logger: new DefaultLogger('ERROR', () => undefined),
    telemetryOptions: { logging: { forward: {} } },
  });
});

/** Returns the name of each history's error, if it has one. */
async function replayHistories(histories: { workflowId: string; history: object }[]) {
  const options = { workflowBundle: { codePath: 'dist/workflows.bundle.js' } };
  const errors = {};
  for await (const { workflowId, error } of Worker.runReplayHistories(options, histories))
    errors[workflowId] = error?.name;
  return errors;
}

it('replays every recorded history against the built workflows', async () => {
  const histories = files.map((file) => ({ workflowId: file, history: readHistory(file) }));
  expect(await replayHistories(histories)).toStrictEqual(Object.fromEntries(files.map((file) => [file, undefined])));
});

it('fails to replay a history whose activity has a type that the workflow does not schedule', async () => {
  const history = readHistory('slow-call.json');
  const scheduled = history.events.find((event) => event.activityTaskScheduledEventAttributes);
  scheduled.activityTaskScheduledEventAttributes.activityType.name = 'anotherActivity';
  expect(await replayHistories([{ workflowId: 'altered', history }])).toEqual({ altered: 'DeterminismViolationError' });
});
