import { Refusal } from './errors.ts';
import { LIMITS } from './limits.ts';

const [QUOTE, BACKSLASH, COMMA, OPEN_BRACKET, OPEN_BRACE] = ['"', '\\', ',', '[', '{'].map((text) =>
  text.charCodeAt(0),
);

/** Counts without parsing: `{}` takes 2 bytes as text and about 60 in memory, so a limit on bytes bounds too little. */
function countTokens(text: string, max_containers: number): { containers: number; separators: number } {
  let [containers, separators, isInString] = [0, 0, false];
  for (let index = 0; index < text.length && containers <= max_containers; index++) {
    const code = text.charCodeAt(index);
    if (code === QUOTE) isInString = !isInString;
    else if (isInString) index += code === BACKSLASH ? 1 : 0;
    else if (code === COMMA) separators++;
    else if (code === OPEN_BRACKET || code === OPEN_BRACE) containers++;
  }
  return { containers, separators };
}

/** Call it before parsing a tool's result. */
export function requireBoundedResult(subject: string, text: string): void {
  if (
    text.length <= 2 * LIMITS.result_containers ||
    countTokens(text, LIMITS.result_containers).containers <= LIMITS.result_containers
  )
    return;
  throw new Refusal(
    'too_large',
    `${subject} has more than the limit of ${LIMITS.result_containers} objects and lists.`,
  );
}

/** Call it before parsing a request's body. */
export function requireBoundedRequest(text: string): void {
  if (text.length <= LIMITS.request_values) return;
  const { containers, separators } = countTokens(text, LIMITS.request_values);
  if (containers + separators > LIMITS.request_values)
    throw new Refusal('too_large', `The request has more than the limit of ${LIMITS.request_values} values.`);
}
