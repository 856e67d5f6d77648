import { dice as createRandom } from '../chaos/dice.ts';
import type { Dice as Random } from '../chaos/dice.ts';
import { AUTOMATIONS, generatePolicy, generateSteps, MEMBERS } from './definitions.ts';
import { Driver, OPEN_STATUSES } from './driver.ts';
import type { RunView } from './driver.ts';
import type { DecisionEntry, HistoryEntry } from './history.ts';
import { startMockService } from './mock-service.ts';

/** Returns undefined if the command does not apply in the driver's present state. */
type Command = (driver: Driver, random: Random) => Promise<void> | undefined;
type Action = DecisionEntry['action'];

const RETRYABLE_STATUSES = ['failed', 'rejected', 'expired'];
const GATE_ACTIONS: Action[] = [
  'approve',
  'approve',
  'approve',
  'approve',
  'approve',
  'edit',
  'edit',
  'reject',
  'grant',
];
const UNCERTAIN_ACTIONS: Action[] = ['run_again', 'run_again', 'run_again', 'mark_done', 'fail', 'reject'];

const createRunCommand =
  (
    type: Parameters<Driver['controlRun']>[1],
    statuses: string[],
    getOptions = (_run: RunView, _random: Random) => ({}),
  ): Command =>
  (driver, random) => {
    const run = random.pick(driver.runs.filter(({ status }) => statuses.includes(status)));
    return run && driver.controlRun(run, type, getOptions(run, random));
  };

const createDecideCommand =
  (memberCount: number): Command =>
  (driver, random) => {
    const run = random.pick(driver.runs.filter(({ approvals }) => approvals.length > 0));
    if (!run) return undefined;
    const approval = random.pick(run.approvals);
    const actions =
      approval.source === 'uncertain_write'
        ? UNCERTAIN_ACTIONS.filter((action) => action === 'reject' || approval.choices.includes(action))
        : GATE_ACTIONS;
    const decisions = random
      .shuffle(MEMBERS)
      .slice(0, memberCount)
      .map((member, index) => {
        // A grant can also be made from a settled approval, so its status would not tell who won a race.
        const action = random.pick(actions.filter((candidate) => memberCount === 1 || candidate !== 'grant'));
        return { member, action, amount_increase: action === 'edit' ? 1000 * (index + 1) : 0 };
      });
    return driver.decideApproval(run, approval, decisions);
  };

const saveRandomVersion = (driver: Driver, random: Random, automation = random.pick(Object.keys(AUTOMATIONS))) =>
  driver.saveVersion(automation, generateSteps(random, automation, driver.latestSteps[automation]));

const pickStepId = ({ automation }: RunView, random: Random) =>
  random.pick(AUTOMATIONS[automation].filter(({ kind }) => kind !== 'on_failure')).id;

/** Each command, with its relative frequency. */
const RUN_COMMANDS: [weight: number, Command][] = [
  [14, (driver, random) => driver.startRun(random.pick(Object.keys(AUTOMATIONS)))],
  [24, createDecideCommand(1)],
  [6, createDecideCommand(MEMBERS.length)],
  [12, createRunCommand('retry', RETRYABLE_STATUSES)],
  [4, createRunCommand('retry', RETRYABLE_STATUSES, () => ({ version: 'latest' }))],
  [
    5,
    createRunCommand('retry', RETRYABLE_STATUSES, (run, random) => ({
      from_step: pickStepId(run, random),
      ...(random.chance(0.3) && { version: 'latest' }),
    })),
  ],
  [6, saveRandomVersion],
  [2, createRunCommand('cancel', OPEN_STATUSES)],
  [2, createRunCommand('pause', ['running', 'waiting'])],
  [2, createRunCommand('resume', ['paused'])],
  [
    2,
    (driver, random) => {
      const ref = random.pick(driver.service.listHeldRefs());
      return ref ? driver.releaseRequest(ref) : undefined;
    },
  ],
];

/** These take seconds, so one follows every SERVER_COMMAND_INTERVAL run commands, in shuffled rounds. */
const SERVER_COMMANDS = {
  crash: (driver) => driver.crashServer(),
  policy: (driver, random) => driver.crashServer(generatePolicy(random)),
  backup: (driver) => driver.createBackup(),
  restore: (driver) => driver.restoreBackup(),
} satisfies Record<string, Command>;
const SERVER_COMMAND_INTERVAL = 50;

function* generateServerCommands(random: Random): Generator<Command, never> {
  for (let round = 0; ; round++) {
    const names = random.shuffle(['crash', 'policy', 'policy', 'backup', 'restore'] as const);
    // The first restore needs a backup.
    if (round === 0 && names.indexOf('restore') < names.indexOf('backup')) names.reverse();
    for (const name of names) yield SERVER_COMMANDS[name];
  }
}

/** Runs `count` random commands against a new server, and appends them and the resulting requests to `history`. */
export async function runSequence(seed: number, count: number, history: HistoryEntry[]): Promise<void> {
  const service = await startMockService(seed, history);
  await using cleanup = new AsyncDisposableStack();
  cleanup.defer(service.close);
  const random = createRandom(seed, 'setup');
  const driver = await Driver.start(service, history, generatePolicy(random));
  cleanup.defer(() => driver.server.remove());
  for (const automation of Object.keys(AUTOMATIONS)) await saveRandomVersion(driver, random, automation);

  const runCommands = RUN_COMMANDS.flatMap(([weight, command]) => Array<Command>(weight).fill(command));
  const serverCommands = generateServerCommands(random);
  for (let index = 0; index < count; index++) {
    const commandRandom = createRandom(seed, 'command', index);
    if (index > 0 && index % SERVER_COMMAND_INTERVAL === 0) await serverCommands.next().value(driver, commandRandom);
    let execution: Promise<void> | undefined;
    while (!execution) execution = commandRandom.pick(runCommands)(driver, commandRandom);
    await execution;
  }
}

/** How often each kind of command and response occurs. A refused command is counted under its status. */
export function countEntries(history: HistoryEntry[]): Record<string, number> {
  const groups = Object.groupBy(history, (entry: any) => {
    const variant = entry.response ?? entry.action ?? (entry.from_step ? 'from_step' : entry.version);
    return [entry.type, variant, entry.status >= 300 && entry.status].filter(Boolean).join(' ');
  });
  return Object.fromEntries(
    Object.keys(groups)
      .sort()
      .map((kind) => [kind, groups[kind].length]),
  );
}
