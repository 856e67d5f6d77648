import { addEncodings, hideSecrets, isLongEnough, secretsInEnvironment } from '../../core/config/secrets.ts';

/** Secrets that have a shape, and places where a library quotes the data that it choked on. */
const PATTERNS: [RegExp, string][] = [
  [/\btg[slc]?_[\w.-]{20,}/g, '[hidden]'],
  [/\b(bearer) +[\w.~+/=-]{16,}/gi, '$1 [hidden]'],
  [/(:\/\/[^\s/:@]*:)[^\s/]+@/g, '$1[hidden]@'],
  [/(Unexpected token )'.+?', .* is not valid JSON/s, '$1in JSON'],
  [/^(\w*Error: )?".*" is not valid JSON/s, '$1The text is not valid JSON'],
  [/(invalid input (?:syntax|value) for [\w ]+): ".*"/s, '$1'],
];

let secrets: string[] = [];

/** For the life of the process, as one that has been rotated out may still be valid. */
export function hideInLogs(more: string[]): void {
  secrets = [...new Set([...secrets, ...addEncodings(more.filter(isLongEnough))])].sort((a, b) => b.length - a.length);
}
hideInLogs(secretsInEnvironment(process.env));

/** Text that may leave the process, for a log or for Temporal. */
export const scrub = (text: string): string =>
  PATTERNS.reduce((shown, [pattern, mask]) => shown.replace(pattern, mask), hideSecrets(text, secrets));
