// The reference pages of the YAML formats: a row for each key of a zod schema.
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { RELOADED } from '../../dist/core/config/schema.js';
import { Duration } from '../../dist/core/time.js';
import { code, codes, page, table } from './markdown.js';

const TYPES = { string: 'text', integer: 'integer', number: 'number', boolean: 'boolean', object: 'mapping' };

/** As JSON Schema, with each reference replaced by what it names. */
function inlined(schema) {
  const override = ({ zodSchema, jsonSchema }) => {
    if (zodSchema.def.checks?.includes(Duration.def.checks[0])) jsonSchema.format = 'duration';
  };
  const { $defs, ...root } = z.toJSONSchema(schema, { io: 'input', override });
  const inline = (_key, value) => {
    if (!value?.$ref) return value;
    const { $ref, ...own } = value;
    return { ...$defs[$ref.split('/').at(-1)], ...own };
  };
  return JSON.parse(JSON.stringify(root, inline));
}

function typeOf({ enum: values, anyOf, type, items, format, maximum = Infinity }) {
  if (values) return codes(values);
  if (anyOf) return [...new Set(anyOf.map(typeOf))].join(' or ');
  if (Array.isArray(type)) return type.map((one) => TYPES[one]).join(' or ');
  if (type === 'array') return items.enum ? `list of ${typeOf(items)}` : 'list';
  const name = { duration: 'duration', uri: 'URL' }[format] ?? TYPES[type] ?? 'any';
  return maximum < Number.MAX_SAFE_INTEGER ? `${name} ≤ ${maximum.toLocaleString('en')}` : name;
}

/** The mapping with keys of its own that a value is or holds, and how a path reaches it. */
function inside(schema, path) {
  if (schema.properties) return { ...schema, path };
  if (schema.items) return inside(schema.items, `${path}[]`);
  if (schema.additionalProperties) return inside(schema.additionalProperties, `${path}.NAME`);
  return schema.anyOf?.map((one) => inside(one, path)).find(Boolean);
}

/** A description is the key's meaning, and may end with its default. */
function described(schema, path) {
  const [meaning, stated] = (schema.description ?? '').split(/(?:^|\. )Default: /);
  if (!meaning) throw new Error(`The key ${path} needs a .describe() that says what it means, for its reference page.`);
  const isPlain = schema.default !== undefined && schema.default !== '' && typeof schema.default !== 'object';
  const isLiteral = /^(?!none$|any$)\w+$/.test(stated ?? '');
  return { meaning, fallback: isPlain ? code(schema.default) : isLiteral ? code(stated) : (stated ?? '') };
}

/** The keys of a mapping that the page has yet to describe, and a sentence that says where the others are. */
function unseen({ properties, path }, seen) {
  const keys = Object.keys(properties);
  const [earlier] = seen
    .map((one) => ({ ...one, same: keys.filter((key) => isDeepStrictEqual(one.properties[key], properties[key])) }))
    .filter(({ same }) => same.length >= 3)
    .sort((a, b) => b.same.length - a.same.length);
  seen.push({ path, properties });
  if (!earlier) return { keys, note: '' };
  const own = keys.filter((key) => !earlier.same.includes(key));
  const which =
    earlier.same.length === Object.keys(earlier.properties).length ? 'the keys of' : `${codes(earlier.same)} as in`;
  return { keys: own, note: `. It ${own.length > 0 ? 'also ' : ''}takes ${which} ${code(earlier.path)}` };
}

/** A row for each of these keys and for those inside them, named from the end of `base`. */
function rowsOf({ properties, required = [], path }, keys, base, seen) {
  return keys.flatMap((key) => {
    const place = `${path}.${key}`;
    const { meaning, fallback } = described(properties[key], place);
    const nested = inside(properties[key], place);
    const below = nested ? unseen(nested, seen) : { note: '' };
    return [
      [
        code(place.slice(base.length + 1)),
        typeOf(properties[key]),
        required.includes(key) ? 'required' : fallback,
        meaning + below.note,
      ],
      ...(nested ? rowsOf(nested, below.keys, base, seen) : []),
    ];
  });
}

/** The plain keys come first. Each key that holds further keys has a section, those in `first` before the rest. */
function sections(schema, first) {
  const { properties, required = [] } = inlined(schema);
  const seen = [];
  const tableOf = (mapping, keys) =>
    table(['Key', 'Type', 'Default', 'Meaning'], rowsOf(mapping, keys, mapping.path, seen));
  const section = (key) => {
    const nested = inside(properties[key], key);
    const { keys, note } = unseen(nested, seen);
    const lead = `${required.includes(key) ? 'Required. ' : ''}${described(properties[key], key).meaning}${note}.`;
    if (keys.length === 0) return [`## ${key}`, lead];
    return [`## ${key}`, nested.path === key ? lead : `${lead} Keys of ${code(nested.path)}:`, tableOf(nested, keys)];
  };
  const keys = [...new Set([...first, ...Object.keys(properties)])];
  const plain = keys.filter((key) => !inside(properties[key], key));
  return [tableOf({ properties, required, path: '' }, plain), keys.filter((key) => !plain.includes(key)).map(section)];
}

export const filePages = (Config, Automation, Orchestration) => ({
  'tollgate-yaml': page(
    'Keys of tollgate.yaml',
    `Every top-level key is optional. A running server rereads ${codes(RELOADED)}; the rest take a restart. See [Configuration](../operating/configuration.md).`,
    sections(Config, ['members', 'tools', 'approval_policy', 'http', 'files', 'mcp', 'functions', 'channels']),
  ),
  automation: page(
    'Keys of an automation',
    'See [Automations](../writing/automations.md) for expressions, retries and examples.',
    sections(Automation, ['steps']),
  ),
  orchestration: page(
    'Keys of an orchestration',
    'See [Orchestrations](../long-work/orchestrations.md) for drafts, versions and examples.',
    sections(Orchestration, ['nodes', 'edges']),
  ),
});
