import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';

export interface Block {
  page: string;
  language: string;
  text: string;
}

export const PAGES = ['README.md', ...readdirSync('docs', { recursive: true }).map((name) => `docs/${name}`)].filter(
  (page) => page.endsWith('.md'),
);
export const read = (page: string) => readFileSync(page, 'utf8');
export const all = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map((match) => match[1]);
export const nameOf = (page: string) => basename(page, '.md');

export const BLOCKS: Block[] = PAGES.flatMap((page) =>
  [...read(page).matchAll(/^( *)```(.*)\n([^]*?)^ *```/gm)].map(([, indent, language, text]) => ({
    page,
    language,
    text: text.replaceAll(new RegExp(`^${indent}`, 'gm'), ''),
  })),
);

/** The file that a script names in its first line, if it is one to keep and not one to run. */
export const fileOf = ({ text }: Block) => /^\/\/ (\S+\.m?js)\n/.exec(text)?.[1];

export function kindOf(block: Block): string {
  if (block.language !== 'yaml') return fileOf(block) ? 'file' : block.language;
  return /^steps:/m.test(block.text) ? 'automation' : /^nodes:/m.test(block.text) ? 'orchestration' : 'config';
}

/** The blocks that cannot be run here, and why. A config among them is still checked against its schema. */
export const NOT_RUN: [RegExp, string][] = [
  [/^(docker|helm) /m, 'It needs a container engine or a cluster. infra/check lints its files'],
  [/postgres:\/\//, 'It needs a PostgreSQL server. test/production and test/storage do the same'],
  [/^npm run /, 'It is a whole suite of its own'],
  [/^pip install/, 'scripts/python-env.js installs the SDK in this way, for the examples that follow'],
  [/^ +(slack|discord|telegram):/m, 'It connects to a chat platform. test/chat does so against stand-ins'],
  [/aws_kms:|local: Xenova/, 'It calls AWS or Hugging Face. See test/sealing and test/memory'],
  [/^tenants:/m, 'The server that runs all these examples is set up in this way'],
  [/examples\/relays\/|hitl verify/, 'It waits for a person at a relay. test/relay runs these programs'],
  [/examples\/temporal\/|start-dev/, 'It is part of examples/temporal, which test/temporal-teams runs'],
  [/^temporal workflow .*\$ID/m, 'It needs an open run. test/durability/temporal-visibility.test.ts runs it'],
  [/^Task: |^├─/m, 'It pictures a chat message or a trace'],
];

export const isRun = ({ text }: Block) => !NOT_RUN.some(([pattern]) => pattern.test(text));
