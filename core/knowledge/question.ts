import { termsOf } from '../memory/terms.ts';
import { ASKS, IMPLIED, LIGHT, PAST } from './english.ts';
import type { Kind } from './english.ts';
import { sentencesOf } from './statements.ts';

/** What a question needs of its answer. */
export interface Need {
  /** Each must be in the sentence, or in what the sentence stands under. */
  terms: string[];
  /** Of `terms`, those that look like verbs, for which a document often has another word. */
  verbs: string[];
  /** Of `terms`, what "how many" counts. */
  counted: string[];
  /** Of `terms`, what "which" asks among. The answer names one, often without the word for them all. */
  category?: string;
  kind?: Kind;
  asks_permission: boolean;
  is_past: boolean;
}

const COURTESY =
  /^(?:(?:hi|hey|hello|so|ok|okay|and|quick question|sorry)\b\W*)*(?:(?:please|(?:can|could|would) you|do you)\s+)*(?:(?:tell me|know|remind me|explain)\s+)?/i;
const ASKING = /^(?:\w+ )?(?:wh(?:at|en|ere|ich|o|om|ose|y)|how)\b/i;
const VERB =
  /\b(?:I|we|you|they)\s+(?:(?:have|need|want|allowed|able) to\s+)?(\p{L}+)|\b(\p{L}{3,}ed)\W*$|(?<=\b(?:does|do|did) (?!I |we |you )(?:[\p{L}-]+ ){1,4})(\p{L}+)\W*$/giu;

/** "Wi-Fi" and "wifi" are one word, and so are "set-up" and "setup". */
export const closedUp = (text: string): string => text.replace(/(?<=\p{L})-(?=\p{L}{2}\b)/gu, '');

export function needOf(message: string): Need {
  const text = closedUp(message.replace(/<[@#!][^<>]*>|(?<!\w)@[\w.-]+/g, ' '));
  const sentences = sentencesOf(text.replace(/\s+/g, ' '));
  const last = sentences.findLast((sentence) => sentence.endsWith('?')) ?? sentences.at(-1) ?? '';
  const question = last.replace(COURTESY, '').replace(/^(?:if|when) (?:I|my|we|our|an?|the)\b[^,]*, /i, '');
  const [wording, asked] = ASKS.find(([pattern]) => pattern.test(question)) ?? [];
  const isRequest = /^(?:please|(?:can|could|would) you)\b(?! (?:please )?(?:tell|explain|remind))/i.test(last);
  const kind = asked ?? (isRequest && !ASKING.test(question) ? 'rule' : undefined);
  const rest = wording ? question.replace(wording, ' ') : question;
  const subject = termsOf(
    text
      .replace(/\s+/g, ' ')
      .replace(question, () => rest)
      .replace(/quick question/i, ''),
  );
  const terms = [...new Set(subject)].filter((term) => !LIGHT.has(term) && !(kind && IMPLIED[kind]?.has(term)));
  const among = (words = ''): string[] => termsOf(words).filter((term) => terms.includes(term));
  return {
    terms,
    verbs: [...text.matchAll(VERB)].flatMap((match) => among(match.slice(1).join(' '))),
    counted: among(/\bhow many (.+?) (?:of|do|does|did|can|may|is|are|will|should|must)\b/i.exec(question)?.[1]),
    category: among(/^(?:what|which) (\p{L}+)/iu.exec(question)?.[1])[0],
    kind,
    is_past: PAST.test(question),
    asks_permission: /^(?:(?:can|may) (?:I|we)|am I allowed|are we allowed)\b/i.test(question),
  };
}
