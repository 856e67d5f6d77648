import type { Command } from 'commander';
import { command, repeated, wholeNumber } from './command.ts';

const goals = () => import('../commands/goals.ts');

export function addGoalCommands(program: Command): void {
  command(program, 'goals [id]', 'list goals, or show one with what can be done for it', goals, 'show')
    .option('--status <status>', 'only goals with this status')
    .option('--orchestration <name>', 'only goals of this orchestration')
    .option('--limit <count>', 'how many to list', wholeNumber, 20);

  const goal = program.command('goal').description('start, steer and inspect goals');
  command(
    goal,
    'start <orchestration> <objective...>',
    'start a goal from the latest published version',
    goals,
    'start',
  )
    .option('-i, --input <name=value>', 'an input, or all of them as JSON or @file; repeatable', repeated)
    .option('--idempotency-key <key>', 'with the same key again, give the same goal');
  command(goal, 'follow <goal>', 'print its moves until it ends', goals, 'follow');
  command(goal, 'pause <goal>', 'start no more of its calls or nodes', goals, 'pause').option(
    '-r, --reason <text>',
    'why',
  );
  command(goal, 'resume <goal>', 'carry on with a paused goal', goals, 'resume');
  command(goal, 'cancel <goal>', 'end it, with its run, waits and approvals', goals, 'cancel').option(
    '-r, --reason <text>',
    'why',
  );
  command(goal, 'retry <goal>', 'carry on from the step that stopped its run', goals, 'retry').option(
    '--from-step <step>',
    'run this step and those after it again, as after a rollback',
  );
  command(goal, 'rerun <goal>', 'begin the node that failed afresh', goals, 'rerun');
  for (const emitting of [
    command(goal, 'emit <goal> [transition]', 'say which edge a goal in awaiting_transition takes', goals, 'emit'),
    command(goal, 'complete <goal> [transition]', 'send such a goal into a terminal', goals, 'complete'),
  ]) {
    emitting
      .option('--artifact <json>', 'as JSON or @file; default: what the node gave')
      .option('--idempotency-key <key>', 'with the same key again, give the same handoff');
  }
  command(goal, 'history <goal>', 'list its handoffs, with their runs and artifacts', goals, 'history');
  command(goal, 'state <goal>', 'show each node’s state, now or as of an event', goals, 'state').option(
    '--cursor <seq>',
    'the event',
  );
}
