import type { WaitSpec } from '../waits/schema.ts';

// The control panel uses these too, so this file imports no values.

/** The id of a step or a node. */
export const ID_PATTERN = /^(?!__proto__$|constructor$)[A-Za-z_][\w-]{0,63}$/;

export const TIMED_OUT = 'timed_out';

/** The transitions that a wait node can take. */
export const transitionsOf = ({ approval, on_timeout }: WaitSpec): string[] => [
  ...(approval?.decisions ?? ['woken']),
  ...(on_timeout === 'resume' ? [TIMED_OUT] : []),
];
