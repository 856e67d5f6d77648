export { run } from './run.ts';
export { goal } from './goal.ts';
export { destination } from './destination.ts';
export { approval } from './approval.ts';
export * from './trigger.ts';
export * from './team-activity.ts';
export * from './conversation.ts';
