// The control panel loads this too.
import type { ScalarTag, SchemaOptions } from 'yaml';
import { isExactNumber, parseNumber } from '../exact-json.ts';
import type { ExactNumber } from '../exact-json.ts';

/** YAML also allows `+1`, `.5`, `5.`, `05` and other bases. */
function toJsonLiteral(source: string): string {
  if (/^0[xo]/.test(source)) return String(BigInt(source));
  return source
    .replace(/^\+?(-?)0*(?=[\d.])/, '$1')
    .replace(/^(-?)\./, '$10.')
    .replace(/\.(?!\d)/, '');
}

const createNumberTag = (type: string, test: RegExp): ScalarTag => ({
  tag: `tag:yaml.org,2002:${type}`,
  default: true,
  test,
  resolve: (source) => parseNumber(toJsonLiteral(source)),
  identify: isExactNumber,
  stringify: ({ value }) => (value as ExactNumber).rawJSON,
});

// Shorter numbers always fit a JavaScript number, and keep the library's own tags.
const NUMBER_TAGS = [
  createNumberTag('int', /^(?:[-+]?\d{16,}|0x[\da-fA-F]{13,1000}|0o[0-7]{17,1000})$/),
  createNumberTag('float', /^(?=.{16}|.*[eE])[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?$/),
];

/** Options with which the `yaml` package reads and writes every digit of a number, as `parseJson` does. */
export const EXACT_NUMBERS: SchemaOptions = { customTags: (tags) => [...NUMBER_TAGS, ...tags] };
