import type { Format } from './schema.ts';

const EXTENSIONS: [RegExp, Format][] = [
  [/\.(md|mdx|markdown)$/i, 'markdown'],
  [/\.txt$/i, 'text'],
  [/\.html?$/i, 'html'],
  [/\.pdf$/i, 'pdf'],
];

export const formatOf = (name: string): Format | undefined => EXTENSIONS.find(([ending]) => ending.test(name))?.[1];
