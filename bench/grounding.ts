import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { LOCAL_MODEL, modelEnvironment } from '../test/memory/local-model.ts';
import { Server } from '../test/support/server.ts';
import { eventually } from '../test/support/wait.ts';

const SEARCHES = { keyword: {}, hybrid: { memory: { embeddings: { local: LOCAL_MODEL } } } };

type Judged = 'right' | 'wrong answer' | 'missed' | 'refused' | 'not refused';

/** `expected` is the words that a right answer holds, or undefined if the documents give none. */
export function judged(sentences: string[], expected?: string): Judged {
  if (expected === undefined) return sentences.length === 0 ? 'refused' : 'not refused';
  if (sentences.length === 0) return 'missed';
  return sentences.some((sentence) => sentence.includes(expected)) ? 'right' : 'wrong answer';
}

/** Strict grounding with no chat model, through the API. Give `tuning` for that set, and `misses` to list them. */
export async function grounding(args: string[] = []) {
  const set = args.includes('tuning') ? 'tuning' : 'held-out';
  const { documents, questions } = parse(readFileSync(new URL(`grounding/${set}.yaml`, import.meta.url), 'utf8'));
  const results = {};
  for (const [search, config] of Object.entries(SEARCHES)) {
    const server = await Server.start(config, { env: modelEnvironment() });
    const verdicts: Judged[] = [];
    let quoted = 0;
    try {
      const { kb } = server.admin;
      await kb.collections.save('all');
      for (const [slug, text] of Object.entries<string>(documents)) await kb.documents.save('all', slug, { text });
      await eventually(async () => !(await kb.status()).embeddings?.is_indexing);
      for (const [question, expected] of questions) {
        const { outcome, sentences } = await kb.ask({ question });
        if (!['answered', 'unsupported'].includes(outcome)) throw new Error(`"${question}" was ${outcome}.`);
        const verdict = judged(sentences, expected);
        verdicts.push(verdict);
        quoted += sentences.length;
        if (args.includes('misses') && !['right', 'refused'].includes(verdict))
          console.log(verdict, question, sentences);
      }
    } finally {
      await server.remove();
    }
    const count = (...kinds: Judged[]) => verdicts.filter((verdict) => kinds.includes(verdict)).length;
    const share = (part: number, whole: number) => `${part}/${whole} (${((100 * part) / whole).toFixed(1)}%)`;
    const [answerable, unanswerable] = [count('right', 'wrong answer', 'missed'), count('refused', 'not refused')];
    results[`${set}, ${search}`] = {
      'right, of all': share(count('right', 'refused'), verdicts.length),
      'right, of answerable': share(count('right'), answerable),
      'wrong sentence': share(count('wrong answer'), answerable),
      'unanswerable, not refused': share(count('not refused'), unanswerable),
      'sentences a reply': Number((quoted / count('right', 'wrong answer', 'not refused')).toFixed(2)),
    };
  }
  return results;
}
